//! Changes to whole tokens.
//!
//! A change to a byte seldom gets past a parser, and a type that is written in three places must
//! change in all three. These changes mostly parse, and so reach what comes after the parser.

use fastrand::Rng;

/// Numbers at which arithmetic on sizes, widths and positions tends to go wrong.
const NUMBERS: &str = "0 0 1 1 2 3 4 5 7 8 33 64 65 256 -1 -2 ? 2147483648 4294967296 \
    4611686018427387904 9223372036854775807 -9223372036854775808 18446744073709551615";

const TYPES: [&str; 13] =
    ["i1", "i4", "i8", "i32", "i64", "i128", "ui8", "si32", "index", "f16", "bf16", "f32", "f64"];

/// `input` with one change, or `None` to leave this turn to libFuzzer's changes to bytes.
pub fn tokens(input: &[u8], seed: u32) -> Option<String> {
    let text = str::from_utf8(input).ok().filter(|text| !text.is_empty())?;
    let random = &mut Rng::with_seed(seed.into());
    let mut tokens = split(text);
    let at = random.usize(..tokens.len());
    match random.u8(..10) {
        0..3 => return None,
        3..7 => {
            let at = (at..tokens.len()).find(|&at| kind(tokens[at]).is_some())?;
            let (old, new) = (tokens[at], alternative(tokens[at], &tokens, random)?);
            // Here alone, or in all of the text that follows, or everywhere.
            let reach = [at..at + 1, at..tokens.len(), 0..tokens.len()];
            let reach = &mut tokens[random.choice(reach)?];
            reach.iter_mut().filter(|token| **token == old).for_each(|token| *token = new);
        }
        7 => return change_type(text, random),
        8 => {
            let end = tokens.len().min(at + random.usize(1..5));
            repeat_or_remove(&mut tokens, at..end, random);
        }
        _ => {
            tokens = text.split_inclusive('\n').collect();
            let at = random.usize(..tokens.len());
            repeat_or_remove(&mut tokens, at..at + 1, random);
        }
    }
    Some(tokens.concat())
}

fn repeat_or_remove(parts: &mut Vec<&str>, range: std::ops::Range<usize>, random: &mut Rng) {
    let copies = parts[range.clone()].repeat(2 * random.usize(..2));
    parts.splice(range, copies);
}

/// Names, numbers and single characters. The `x` of a shape stands alone.
fn split(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::<&str>::new();
    while let Some(first) = text.chars().next() {
        let follows_size =
            tokens.last().is_some_and(|it| it.starts_with(|c| matches!(c, '0'..='9' | '?')));
        let continues = |next: char| match first {
            '0'..='9' => next.is_ascii_digit(),
            'x' if follows_size => false,
            '?' if text[1..].starts_with('x') => false,
            'a'..='z' | 'A'..='Z' | '%' | '@' | '#' | '?' => {
                next.is_ascii_alphanumeric() || matches!(next, '_' | '.' | '-')
            }
            _ => false,
        };
        let end = text.char_indices().skip(1).find(|&(_, next)| !continues(next));
        let (token, rest) = text.split_at(end.map_or(text.len(), |(at, _)| at));
        tokens.push(token);
        text = rest;
    }
    tokens
}

/// Tokens of one kind can take each other's place. Punctuation has none.
fn kind(token: &str) -> Option<char> {
    match token.chars().next()? {
        '0'..='9' => Some('0'),
        _ if token == "x" => None,
        _ if TYPES.contains(&token) => Some('t'),
        sigil @ ('%' | '@' | '#' | '?') => Some(sigil),
        'a'..='z' | 'A'..='Z' => Some(if token.contains('.') { '.' } else { 'a' }),
        _ => None,
    }
}

fn alternative<'a>(token: &str, tokens: &[&'a str], random: &mut Rng) -> Option<&'a str> {
    let choices: Vec<_> = match kind(token) {
        Some('0') if random.bool() => NUMBERS.split_whitespace().collect(),
        Some('t') => TYPES.into(),
        same => tokens.iter().copied().filter(|&other| kind(other) == same).collect(),
    };
    random.choice(choices)
}

/// Changes each use of one shaped type alike.
fn change_type(text: &str, random: &mut Rng) -> Option<String> {
    const SHAPED: [&str; 3] = ["tensor<", "memref<", "vector<"];
    let starts: Vec<_> = SHAPED.iter().flat_map(|name| text.match_indices(name)).collect();
    let (start, name) = random.choice(starts)?;
    let old = &text[start..=start + text[start..].find('>')?];
    let mut parts: Vec<_> = old[name.len()..old.len() - 1].split('x').collect();
    let (rank, at) = (parts.len() - 1, random.usize(..parts.len()));
    let size = random.choice(NUMBERS.split_whitespace().collect::<Vec<_>>())?;
    let mut name = name;
    match random.u8(..6) {
        0 => name = random.choice(SHAPED)?,
        1 => parts.insert(at, size),
        2 => return Some(text.replace(old, parts[rank])),
        _ if at == rank => parts[at] = alternative("f32", &[], random)?,
        3 => drop(parts.remove(at)),
        _ => parts[at] = size,
    }
    Some(text.replace(old, &format!("{name}{}>", parts.join("x"))))
}
