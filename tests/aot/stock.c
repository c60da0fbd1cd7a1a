// Calls stock.mlir in MLIR's C convention, on views of every sort, and prints what it returns.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  float *allocated, *aligned;
  int64_t offset, sizes[2], strides[2];
} Matrix;

typedef struct {
  Matrix squares;
  int64_t rows;
  Matrix shifted;
} Results;

void _mlir_ciface_f(Results *, Matrix *, Matrix *, float);

static void consume(Matrix m) {
  for (int i = 0; i < m.sizes[0]; i++)
    for (int j = 0; j < m.sizes[1]; j++)
      printf(" %g", m.aligned[m.offset + i * m.strides[0] + j * m.strides[1]]);
  free(m.allocated);
}

int main(void) {
  float data[20];
  for (int at = 0; at < 20; at++) data[at] = at;
  // Dense, shifted, with gaps between rows, transposed, reversed and broadcast.
  int64_t layouts[][3] = {{0, 3, 1}, {4, 3, 1}, {1, 5, 1}, {2, 1, 4}, {19, -6, -2}, {7, 0, 1}};
  for (int at = 0; at < 6; at++) {
    int64_t *layout = layouts[at];
    Matrix y = {0, data, layout[0], {2, 3}, {layout[1], layout[2]}}, x = y;
    x.sizes[0] = at % 3;
    Results results;
    _mlir_ciface_f(&results, &x, &y, 0.5f);
    consume(results.squares);
    printf(" | %d |", (int)results.rows);
    consume(results.shifted);
    printf("\n");
  }
}
