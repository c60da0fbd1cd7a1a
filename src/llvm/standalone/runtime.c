// The context of code that runs without linsat: memory, threads and failures.
//
// `generate.sh` turns this into `runtime.ll`, where each name `rt_x` becomes `linsat.x` and is local
// to its object. That text serves every target, so no header of the system is included.

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

// Room for a mutex, a condition or the attributes of a thread, on any system.
typedef struct { uint64_t words[16]; } Opaque;

[[noreturn]] void abort(void);
int atexit(void (*)(void));
void *calloc(size_t, size_t);
void free(void *);
int getpagesize(void);
int madvise(void *, size_t, int);
int posix_memalign(void **, size_t, size_t);
int pthread_atfork(void (*)(void), void (*)(void), void (*)(void));
int pthread_attr_destroy(Opaque *);
int pthread_attr_init(Opaque *);
int pthread_attr_setstacksize(Opaque *, size_t);
int pthread_cond_broadcast(Opaque *);
int pthread_cond_init(Opaque *, void *);
int pthread_cond_wait(Opaque *, Opaque *);
int pthread_create(size_t *, Opaque *, void *(*)(void *), void *);
int pthread_join(size_t, void **);
int pthread_mutex_init(Opaque *, void *);
int pthread_mutex_lock(Opaque *);
int pthread_mutex_unlock(Opaque *);
size_t pthread_self(void);
int sched_yield(void);
size_t strlen(const char *);
int64_t write(int, const void *, size_t);

// As `header.rs` declares them.
enum { OK, FAILED_CHECK, OUT_OF_MEMORY, BAD_ARGUMENT };

typedef struct Call Call;
typedef bool Body(Call *, void *closure, size_t start, size_t end);

// It lies just before the bytes that it describes.
typedef struct Block {
  struct Block *next;
  void *allocated;
  size_t capacity, thread;
  bool is_result;
} Block;

// A memref that the caller passed in MLIR's convention, under which the function may free it.
typedef struct Given {
  struct Given *next;
  void *allocated, *aligned;
} Given;
static_assert(sizeof(Given) <= 24, "`GIVEN_BYTES` in lower/session.rs");

// It starts with the members of `abi::Context`.
struct Call {
  void *(*allocate)(Call *, size_t bytes, size_t alignment, int64_t site);
  void (*free)(Call *, void *);
  bool (*parallel)(Call *, Body *, void *closure, size_t count);
  void (*fail)(Call *, const char *message, size_t length, int64_t site);
  size_t stack_floor;
  Block *lent;
  const char *message;
  atomic_int status;
  Given *given;
};
static_assert(sizeof(Call) <= 128, "`CALL_BYTES` in lower/session.rs");

// Each object defines these.
extern const size_t rt_threads;
bool rt_initialize(Call *);
void rt_pause(void);
size_t rt_stack_floor(void);

// Waits a moment, and now and then lets another thread have the core.
static void rt_spin(size_t turn) { turn % 1024 == 1023 ? (void)sched_yield() : rt_pause(); }

// ---- Failures. A call keeps its first, whose message is a constant.

static void rt_report(Call *call, int status, const char *message) {
  if (atomic_compare_exchange_strong(&call->status, &(int){OK}, status)) call->message = message;
}

static void rt_fail(Call *call, const char *message, size_t, int64_t) {
  rt_report(call, FAILED_CHECK, message);
}

void rt_require(Call *call, int holds, const char *message) {
  if (!holds) rt_report(call, BAD_ARGUMENT, message);
}

bool rt_is_ok(Call *call) { return call->status == OK; }

// ---- Memory. Blocks are kept for the next call, which would otherwise fault in fresh pages.

enum { ALIGNMENT = 64, HUGE_PAGE = 2 << 20, CACHED_BLOCKS = 256 };
enum { MADV_DONTNEED = 4, MADV_HUGEPAGE = 14 };

// The lock also guards the blocks of each call, which its threads share.
static atomic_bool rt_locked;
static Block *rt_cache;
static size_t rt_largest;

static void rt_lock(void) {
  for (size_t turn = 0; atomic_exchange(&rt_locked, true); turn++) rt_spin(turn);
}

static void rt_unlock(void) { atomic_store_explicit(&rt_locked, false, memory_order_release); }

static Block *rt_pop(Block **list) {
  Block *block = *list;
  *list = block->next;
  return block;
}

static void rt_push(Block **list, Block *block) {
  block->next = *list;
  *list = block;
}

// Frees the cached blocks after the newest `count`, or past a few times the largest block's bytes.
static void rt_trim(size_t count) {
  Block **link = &rt_cache;
  size_t room = (64 << 20) + 8 * rt_largest;
  for (; *link && count > 0 && (*link)->capacity <= room; count--, link = &(*link)->next)
    room -= (*link)->capacity;
  while (*link) free(rt_pop(link)->allocated);
}

// A cached block, and by preference one that this thread used last.
static Block *rt_reuse(size_t capacity, size_t alignment, size_t thread) {
  Block **found = nullptr;
  for (Block **link = &rt_cache; *link; link = &(*link)->next) {
    if ((*link)->capacity != capacity || ((size_t)(*link + 1) & (alignment - 1))) continue;
    if ((*link)->thread == thread) return rt_pop(link);
    if (!found) found = link;
  }
  return found ? rt_pop(found) : nullptr;
}

// Only advice, which other systems than Linux refuse. It covers each small page that the bytes
// touch, so that globals that lie side by side share huge pages.
void rt_prefer_huge_pages(char *start, size_t bytes) {
  size_t before = (size_t)start % getpagesize();
  madvise(start - before, before + bytes, MADV_HUGEPAGE);
}

// Gives back the pages that hold nothing but these bytes.
void rt_discard(char *start, size_t bytes) {
  size_t page = getpagesize(), skipped = -(size_t)start % page;
  if (bytes >= skipped + page) madvise(start + skipped, (bytes - skipped) & -page, MADV_DONTNEED);
}

static Block *rt_fresh(size_t capacity, size_t alignment) {
  // `rt_find` takes the address just past a block for its own, so no other memory may start there.
  size_t bytes = alignment + capacity + 1;
  size_t boundary = bytes > HUGE_PAGE / 2 && alignment < HUGE_PAGE ? HUGE_PAGE : alignment;
  bytes = (bytes + boundary - 1) & -boundary;
  void *allocated;
  if (posix_memalign(&allocated, boundary, bytes)) return nullptr;
  if (boundary >= HUGE_PAGE) rt_prefer_huge_pages(allocated, bytes);
  Block *block = (Block *)((char *)allocated + alignment) - 1;
  block->allocated = allocated;
  block->capacity = capacity;
  return block;
}

static void *rt_allocate(Call *call, size_t bytes, size_t alignment, int64_t) {
  Block *block = nullptr;
  size_t thread = pthread_self();
  if (bytes >> 56 == 0 && alignment >> 56 == 0) {
    // Four capacities to each doubling, so that a block serves again for nearly the same size.
    size_t granule = (size_t)1 << (61 - __builtin_clzl(bytes | 4 * ALIGNMENT));
    size_t capacity = (bytes + granule - 1) & -granule;
    rt_lock();
    block = rt_reuse(capacity, alignment, thread);
    rt_unlock();
    if (!block) block = rt_fresh(capacity, alignment);
  }
  if (!block) {
    rt_report(call, OUT_OF_MEMORY, "out of memory: a size is negative or too large");
    return nullptr;
  }
  block->thread = thread;
  block->is_result = false;
  rt_lock();
  if (block->capacity > rt_largest) rt_largest = block->capacity;
  rt_push(&call->lent, block);
  rt_unlock();
  return block + 1;
}

// The link to the call's block that holds `address`, or else to null.
static Block **rt_find(Call *call, void *address) {
  Block **link = &call->lent;
  while (*link && (size_t)address - (size_t)(*link + 1) > (*link)->capacity) link = &(*link)->next;
  return link;
}

void rt_adopt(Call *call, Given *room, void *allocated, void *aligned) {
  *room = (Given){call->given, allocated, aligned};
  call->given = room;
}

static Given *rt_find_given(Call *call, void *address) {
  Given *given = call->given;
  while (given && given->aligned != address) given = given->next;
  return given;
}

static void rt_free(Call *call, void *address) {
  rt_lock();
  Block **link = rt_find(call, address);
  Given *given = rt_find_given(call, address);
  if (*link) {
    rt_push(&rt_cache, rt_pop(link));
  } else if (given) {
    free(given->allocated);
    given->allocated = nullptr;
  }
  rt_unlock();
}

// Makes `bytes` at `address` outlive the call, until `rt_release`. It copies them unless they start
// a block that no other result has.
void *rt_keep(Call *call, void *address, size_t bytes) {
  Block *block = *rt_find(call, address);
  if (!block || block->is_result || block + 1 != address) {
    void *copy = rt_allocate(call, bytes, ALIGNMENT, -1);
    if (!copy) return nullptr;
    __builtin_memcpy(copy, address, bytes);
    block = (Block *)copy - 1;
  }
  block->is_result = true;
  return block + 1;
}

void rt_release(void *address) {
  if (!address) return;
  rt_lock();
  rt_push(&rt_cache, (Block *)address - 1);
  rt_trim(CACHED_BLOCKS);
  rt_unlock();
}

// Leaves the block that holds `address` to the caller, and returns what that must `free`.
void *rt_surrender(Call *call, void *address) {
  Block *block = *rt_find(call, address);
  if (!block) {
    Given *given = rt_find_given(call, address);
    return given ? given->allocated : address;
  }
  block->is_result = true;
  return block->allocated;
}

typedef struct {
  char *allocated, *aligned;
  int64_t offset, sizes_and_strides[];
} Descriptor;

// The elements of a memref in row-major order: where they lie if they are so, or else in a copy.
void *rt_gather(Call *call, Descriptor *memref, int64_t rank, int64_t width) {
  int64_t *sizes = memref->sizes_and_strides, *strides = sizes + rank;
  char *first = memref->aligned + memref->offset * width;
  int64_t run = 1, runs = 1;
  for (; rank > 0 && (sizes[rank - 1] == 1 || strides[rank - 1] == run); rank--)
    run *= sizes[rank - 1];
  for (int64_t axis = 0; axis < rank; axis++) runs *= sizes[axis];
  if (rank == 0 || run == 0 || runs == 0) return first;
  char *copy = rt_allocate(call, runs * run * width, ALIGNMENT, -1);
  for (int64_t at = 0; copy && at < runs; at++) {
    int64_t position = 0;
    for (int64_t axis = rank - 1, rest = at; axis >= 0; rest /= sizes[axis--])
      position += rest % sizes[axis] * strides[axis];
    __builtin_memcpy(copy + at * run * width, first + position * width, run * width);
  }
  return copy;
}

// ---- Threads, as in `runtime/pool.rs`: the caller offers a region to each worker, starts on it, and
// at its end waits only for those that took the offer up.

enum { IDLE, OFFERED, WORKING, PARKED, STOP };
// An idle worker stays awake for some milliseconds.
enum { IDLE_TURNS = 1 << 17, CLAIMS_PER_SHARE = 32, STACK_BYTES = 8 << 20 };

typedef struct {
  atomic_size_t state, claimed;
  size_t handle, padding[13];
} Seat;

// Whoever sets `rt_busy` owns the rest. The first seat is that caller's.
static atomic_bool rt_busy;
static Seat *rt_seats;
static size_t rt_seated;
static Opaque rt_mutex, rt_wake;
static struct { Call *call; Body *body; void *closure; size_t count, shares; } rt_region;
static atomic_bool rt_region_failed;

static bool rt_change(Seat *seat, size_t from, size_t to) {
  return atomic_compare_exchange_strong(&seat->state, &from, to);
}

// Works through the thread's own share, which may be in its cache, and then through the others.
static void rt_work(size_t thread) {
  size_t shares = rt_region.shares, each = rt_region.count / shares;
  size_t extra = rt_region.count % shares, step = (each - 1) / CLAIMS_PER_SHARE + 1;
  for (size_t turn = 0; turn < shares; turn++) {
    size_t share = (thread + turn) % shares;
    size_t start = share * each + (share < extra ? share : extra), end = start + each + (share < extra);
    atomic_size_t *claimed = &rt_seats[share].claimed;
    while (start + *claimed < end && !rt_region_failed) {
      size_t first = start + atomic_fetch_add(claimed, step);
      size_t last = first + step < end ? first + step : end;
      if (first < end && !rt_region.body(rt_region.call, rt_region.closure, first, last))
        rt_region_failed = true;
    }
  }
}

static void *rt_serve(void *own) {
  Seat *seat = own;
  for (size_t turn = 0; seat->state != STOP; turn++) {
    if (seat->state == OFFERED && rt_change(seat, OFFERED, WORKING)) {
      rt_work(seat - rt_seats);
      seat->state = IDLE;
      turn = 0;
    } else if (turn > IDLE_TURNS && rt_change(seat, IDLE, PARKED)) {
      pthread_mutex_lock(&rt_mutex);
      while (seat->state == PARKED) pthread_cond_wait(&rt_wake, &rt_mutex);
      pthread_mutex_unlock(&rt_mutex);
      turn = 0;
    } else {
      rt_spin(turn);
    }
  }
  return nullptr;
}

// Tells the workers in the first `seats`.
static void rt_post(size_t seats, size_t message) {
  bool some_sleep = false;
  for (size_t at = 1; at < seats; at++)
    some_sleep |= atomic_exchange(&rt_seats[at].state, message) == PARKED;
  if (!some_sleep) return;
  pthread_mutex_lock(&rt_mutex);
  pthread_mutex_unlock(&rt_mutex);
  pthread_cond_broadcast(&rt_wake);
}

// Starts as many of the workers as the system allows.
static void rt_start(void) {
  rt_seated = 1;
  if (!(rt_seats = calloc(rt_threads, sizeof(Seat)))) return;
  Opaque attributes;
  pthread_mutex_init(&rt_mutex, nullptr);
  pthread_cond_init(&rt_wake, nullptr);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  for (Seat *seat = rt_seats + 1; rt_seated < rt_threads; seat++, rt_seated++)
    if (pthread_create(&seat->handle, &attributes, rt_serve, seat)) break;
  pthread_attr_destroy(&attributes);
}

// While the pool is taken, by another caller or an enclosing region, this thread does it all.
static bool rt_parallel(Call *call, Body *body, void *closure, size_t count) {
  if (rt_threads == 1 || count == 1 || rt_busy || atomic_exchange(&rt_busy, true))
    return body(call, closure, 0, count);
  if (!rt_seated) rt_start();
  // Without workers the pool stays taken.
  if (!rt_seats) return body(call, closure, 0, count);
  size_t shares = count < rt_seated ? count : rt_seated;
  rt_region = (typeof(rt_region)){call, body, closure, count, shares};
  rt_region_failed = false;
  for (size_t at = 0; at < shares; at++) rt_seats[at].claimed = 0;
  rt_post(shares, OFFERED);
  rt_work(0);
  for (Seat *seat = rt_seats + 1; seat < rt_seats + shares; seat++)
    if (!rt_change(seat, OFFERED, IDLE))
      for (size_t turn = 0; seat->state == WORKING; turn++) rt_spin(turn);
  bool succeeded = !rt_region_failed;
  rt_busy = false;
  return succeeded;
}

// ---- The life of the object, and of a call.

enum { UNPREPARED, PREPARING, PREPARED };
static atomic_int rt_stage;

// Runs at `exit` or `dlclose`. The pool stays taken, so a later call works on its own thread.
static void rt_unload(void) {
  if (!atomic_exchange(&rt_busy, true)) {
    rt_post(rt_seated, STOP);
    for (size_t at = 1; at < rt_seated; at++) pthread_join(rt_seats[at].handle, nullptr);
    free(rt_seats);
  }
  rt_lock();
  rt_trim(0);
  rt_unlock();
}

// The child of a `fork` has no workers, and starts its own. Nor has it a thread that was packing.
static void rt_forked(void) {
  if (rt_stage == PREPARING) rt_stage = UNPREPARED;
  rt_seats = nullptr;
  rt_seated = 0;
  rt_busy = false;
  rt_unlock();
}

// Takes back all that the call has, but for the results of one that succeeded.
int rt_leave(Call *call, const char **message) {
  rt_lock();
  while (call->lent) {
    Block *block = rt_pop(&call->lent);
    if (!block->is_result || !rt_is_ok(call)) rt_push(&rt_cache, block);
  }
  rt_trim(CACHED_BLOCKS);
  rt_unlock();
  if (message) *message = call->message;
  return call->status;
}

// MLIR's convention has no way to return a failure.
void rt_leave_or_abort(Call *call) {
  if (rt_leave(call, nullptr) == OK) return;
  write(2, call->message, strlen(call->message));
  write(2, "\n", 1);
  abort();
}

// Fills in `call`. The first one packs the weights, while any others wait.
void rt_enter(Call *call) {
  *call = (Call){rt_allocate, rt_free, rt_parallel, rt_fail, rt_stack_floor(), .message = ""};
  static bool rt_is_registered;
  while (rt_stage != PREPARED && rt_is_ok(call)) {
    if (!atomic_compare_exchange_strong(&rt_stage, &(int){UNPREPARED}, PREPARING)) {
      sched_yield();
      continue;
    }
    if (!rt_is_registered) {
      rt_is_registered = true;
      atexit(rt_unload);
      pthread_atfork(rt_lock, rt_unlock, rt_forked);
    }
    bool succeeded = rt_initialize(call);
    rt_lock();
    rt_trim(0);
    rt_largest = 0;
    rt_unlock();
    rt_stage = succeeded ? PREPARED : UNPREPARED;
  }
}
