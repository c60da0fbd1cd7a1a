// A name that would end a script, open a comment, run code, or be read as an escape. <b>bold</b>
func.func @"</script><!--<img src=x onerror=\"document.title=1\"> &amp; \\N \1B"(%x: tensor<64xf32>) -> tensor<8xf32> {
  %all = math.exp %x : tensor<64xf32> loc("<img src=y>")
  %some = tensor.extract_slice %all[0] [8] [1] : tensor<64xf32> to tensor<8xf32>
  return %some : tensor<8xf32>
}
