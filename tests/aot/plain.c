// Calls two models in one program, as C99 or as C++.

#include <assert.h>
#include <string.h>

#include "square.h"
#include "sums.h"

static const float x[] = {1, 2, 3, 4, 5, 6}, y[] = {1, 1, 1, 2, 2, 2};

// A call that must fail so, and write nothing.
static void fails(int status, const char *cause, const float *first, int64_t rows, int64_t at,
                  bool wanted, int64_t length) {
  float *sums = 0, splat[3] = {0}, picked = 0, *same = 0;
  int8_t *sevens = 0;
  int64_t sizes[3] = {0};
  const char *message;
  assert(status == sums_run(first, rows, y, 2, 10, at, wanted, length, &sums, &sizes[0], splat,
                            &picked, &same, &sizes[1], &sevens, &sizes[2], &message));
  assert(strstr(message, cause));
  assert(!sums && !same && !sevens && !splat[0] && !picked && !sizes[0]);
}

static void succeeds(void) {
  float *sums, splat[SUMS_RESULT1_ELEMENTS], picked, *same;
  int8_t *sevens;
  int64_t sizes[3];
  assert(LINSAT_RUN_OK == sums_run(x, 2, y, 2, 10, 1, true, 5, &sums, &sizes[0], splat, &picked,
                                   &same, &sizes[1], &sevens, &sizes[2], 0));
  assert(sizes[0] == 2 && sums[0] == 63 && sums[1] == 156 && picked == 156 && splat[2] == 156);
  assert(sizes[1] == 2 && same != y && !memcmp(same, y, sizeof y));
  assert(sizes[2] == 5 && sevens[4] == 7);
  sums_free(sums);
  sums_free(same);
  sums_free(sevens);
  sums_free(0);
}

int main(void) {
  succeeds();
  fails(LINSAT_RUN_FAILED_CHECK, "it is not wanted", x, 2, 1, false, 5);
  fails(LINSAT_RUN_FAILED_CHECK, "index out of bounds", x, 2, 2, true, 5);
  fails(LINSAT_RUN_FAILED_CHECK, "sizes that do not agree", x, 1, 0, true, 5);
  fails(LINSAT_RUN_OUT_OF_MEMORY, "out of memory", x, 2, 1, true, (int64_t)1 << 48);
  fails(LINSAT_RUN_FAILED_CHECK, "too large", x, 2, 1, true, (int64_t)1 << 62);
  fails(LINSAT_RUN_BAD_ARGUMENT, "argument 0 has a negative size", x, -1, 1, true, 5);
  fails(LINSAT_RUN_BAD_ARGUMENT, "argument 0 is too large", x, INT64_MAX, 1, true, 5);
  fails(LINSAT_RUN_BAD_ARGUMENT, "argument 0 is a null pointer", 0, 2, 1, true, 5);
  succeeds();

  static float ones[SQUARE_ARG0_ELEMENTS], product[SQUARE_RESULT0_ELEMENTS];
  float corner;
  for (int at = 0; at < SQUARE_ARG0_ELEMENTS; at++) ones[at] = 1;
  assert(square_run(ones, product, 0, 0) == LINSAT_RUN_BAD_ARGUMENT);
  assert(square_run(ones, product, &corner, 0) == LINSAT_RUN_OK && corner == SQUARE_ARG0_SIZE1);
  for (int at = 0; at < SQUARE_RESULT0_ELEMENTS; at++) assert(product[at] == corner);
  return 0;
}
