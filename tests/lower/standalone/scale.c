// Calls scale.mlir through MLIR's C convention, the second time with an input that it refuses.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct memref {
  float *allocated, *data;
  int64_t offset, size, stride;
};

struct results {
  int64_t size;
  struct memref output;
};

void _mlir_ciface_main(struct results *, struct memref *, float);
int32_t _mlir_ciface_initializer_runs(void);

int main(void) {
  float data[] = {2, 4};
  struct memref input = {data, data, 0, 2, 1};
  struct results results;
  _mlir_ciface_main(&results, &input, 0);
  struct memref output = results.output;
  printf("%d of %d: %g %g, initialized %d time\n", (int)results.size, (int)output.size,
         output.data[0], output.data[output.stride], _mlir_ciface_initializer_runs());
  fflush(stdout);
  free(output.allocated);

  input.size = 0;
  _mlir_ciface_main(&results, &input, 0);
  return 0;
}
