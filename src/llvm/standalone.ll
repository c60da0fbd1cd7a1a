; The context of code that runs without linsat: one thread, the C heap, and an abort on a failure.
; Its members are in the order of `abi::Context`.
@linsat.context = private constant [5 x ptr] [ptr @linsat.allocate, ptr @linsat.free, ptr @linsat.parallel, ptr @linsat.fail, ptr null]

; 0 before the globals are initialized, 1 meanwhile and 2 afterwards.
@linsat.stage = internal global i32 0
@linsat.out_of_memory = private constant [41 x i8] c"out of memory: an allocation is too large"
@linsat.newline = private constant [1 x i8] c"\0A"

; Returns the context, once the globals are initialized.
define internal ptr @linsat.enter() #0 {
start:
  br label %check
check:
  %stage = load atomic i32, ptr @linsat.stage acquire, align 4
  %ready = icmp eq i32 %stage, 2
  br i1 %ready, label %done, label %claim
claim:
  %outcome = cmpxchg ptr @linsat.stage, i32 0, i32 1 monotonic monotonic
  %first = extractvalue { i32, i1 } %outcome, 1
  br i1 %first, label %initialize, label %wait
wait:
  call i32 @sched_yield()
  br label %check
initialize:
  call void @linsat.initialize(ptr @linsat.context)
  store atomic i32 2, ptr @linsat.stage release, align 4
  br label %done
done:
  ret ptr @linsat.context
}

define internal ptr @linsat.allocate(ptr %context, i64 %bytes, i64 %alignment, i64 %site) #0 {
start:
  %slot = alloca ptr
  ; One byte more for an even size keeps an empty block from being null.
  %size = or i64 %bytes, 1
  %error = call i32 @posix_memalign(ptr %slot, i64 %alignment, i64 %size)
  %failed = icmp ne i32 %error, 0
  br i1 %failed, label %fail, label %done
fail:
  call void @linsat.fail(ptr %context, ptr @linsat.out_of_memory, i64 41, i64 %site)
  unreachable
done:
  %block = load ptr, ptr %slot
  ret ptr %block
}

define internal void @linsat.free(ptr %context, ptr %block) #0 {
  call void @free(ptr %block)
  ret void
}

define internal zeroext i1 @linsat.parallel(ptr %context, ptr %body, ptr %closure, i64 %count) #0 {
  %succeeded = call zeroext i1 %body(ptr %context, ptr %closure, i64 0, i64 %count)
  ret i1 %succeeded
}

define internal void @linsat.fail(ptr %context, ptr %message, i64 %length, i64 %site) #0 {
  call i64 @write(i32 2, ptr %message, i64 %length)
  call i64 @write(i32 2, ptr @linsat.newline, i64 1)
  call void @abort()
  unreachable
}

declare void @abort()
declare void @free(ptr)
declare i32 @posix_memalign(ptr, i64, i64)
declare i32 @sched_yield()
declare i64 @write(i32, ptr, i64)
