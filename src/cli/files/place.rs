//! What the path of an output leads to.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail};

/// Where an output goes.
pub(super) enum Place {
    /// A pipe, a device or a file that the shell has opened. It cannot be replaced.
    Stream(Box<dyn Write>),
    /// An ordinary file, which need not exist, by a path that is absolute and holds no link.
    File(PathBuf),
}

impl Place {
    pub(super) fn of(path: &Path) -> Result<Self> {
        let is_special = match fs::metadata(path) {
            Ok(metadata) => !metadata.is_file(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => false,
            // A loop of links ends here, too.
            Err(error) => bail!(error),
        };
        let append = || Ok(Self::Stream(Box::new(File::options().append(true).open(path)?)));
        let mut path = path::absolute(path)?;
        // Link by link, so that a link stays one, even if it leads to no file yet.
        while let (Some(folder), Some(name)) = (path.parent(), path.file_name()) {
            let missing = || format!("there is no folder {}", folder.display());
            let folder = fs::canonicalize(folder).ok().with_context(missing)?;
            if fs::canonicalize("/dev/fd").is_ok_and(|descriptors| descriptors == folder) {
                // Opened afresh, they would not share the shell's position in a file.
                return match name.to_str() {
                    Some("1") => Ok(Self::Stream(Box::new(io::stdout()))),
                    Some("2") => Ok(Self::Stream(Box::new(io::stderr()))),
                    _ => append(),
                };
            }
            match fs::read_link(&path) {
                Ok(target) => path = folder.join(target),
                Err(_) if is_special => break,
                Err(_) if path.as_os_str().as_encoded_bytes().ends_with(b"/") => {
                    bail!("it is the path of a folder")
                }
                Err(_) => return Ok(Self::File(folder.join(name))),
            }
        }
        append()
    }
}
