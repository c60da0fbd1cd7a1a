// Calls pick.mlir by the declarations and the statuses of a header of version 1.
#include <assert.h>
#include <stdint.h>

int pick_run(const float *x, int64_t x_size, const int32_t *w, int64_t at, float **squares,
             int64_t *squares_size, int32_t *twice, float *one, const char **message);
void pick_free(void *result);

int main(void) {
  float x[] = {1, 2, 3}, *squares, one;
  int32_t w[] = {4, 5}, twice[2];
  int64_t size;
  const char *message;
  assert(pick_run(x, 3, w, 1, &squares, &size, twice, &one, &message) == 0 && !*message);
  assert(size == 3 && squares[2] == 9 && twice[1] == 10 && one == 4);
  pick_free(squares);
  assert(pick_run(x, 3, w, 3, &squares, &size, twice, &one, &message) == 1 && *message);
  assert(pick_run(x, -1, w, 0, &squares, &size, twice, &one, 0) == 3);
}
