// Gives owned.mlir a memref to free, under an allocator that leaves no gaps, as jemalloc does.

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  float *allocated, *aligned;
  int64_t offset, size, stride;
} Vector;

void _mlir_ciface_f(Vector results[2], Vector *, int64_t);

// It is handed out from the top, so each block ends where the one before it starts.
static _Alignas(64) char heap[1 << 12];
static char *lowest = heap + sizeof heap;
static void *freed;

int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
  assert(alignment == 64 && bytes % 64 == 0);
  *block = lowest -= bytes;
  return 0;
}

void __wrap_free(void *block) { freed = block; }

int main(void) {
  for (int skipped = 0; skipped <= 16; skipped += 16) {
    float *allocated = (float *)(lowest -= 128);
    Vector given = {allocated, allocated + skipped, 0, 16, 1}, results[2];
    given.aligned[0] = 7;
    _mlir_ciface_f(results, &given, 16);
    assert(freed == allocated);
    assert(results[0].aligned[0] == 7 && results[0].aligned != results[1].aligned);
  }
}
