// Compiles a function of MLIR, and calls it on an array.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <linsat.h>

static const char mlir[] = "func.func @square(%x: tensor<?xf32>) -> tensor<?xf32> {\n"
                           "  %y = arith.mulf %x, %x : tensor<?xf32>\n"
                           "  return %y : tensor<?xf32>\n"
                           "}\n";

static void check(linsat_error *error) {
  if (!error) return;
  fprintf(stderr, "%s\n", linsat_error_text(error));
  linsat_error_free(error);
  exit(1);
}

int main(void) {
  linsat_program *program;
  linsat_function *square;
  check(linsat_program_parse("square.mlir", mlir, strlen(mlir), &program));
  check(linsat_compile(program, NULL, &square));
  linsat_program_free(program);

  float data[] = {1, 2, 3};
  size_t shape[] = {3};
  linsat_tensor x = {LINSAT_FLOAT, 32, 1, shape, data}, y;
  linsat_results *results;
  check(linsat_call(square, &x, 1, &results));
  check(linsat_results_get(results, 0, &y));
  for (size_t at = 0; at < y.shape[0]; at++) printf("%g\n", ((const float *)y.data)[at]);

  linsat_results_free(results);
  linsat_function_free(square);
  return 0;
}
