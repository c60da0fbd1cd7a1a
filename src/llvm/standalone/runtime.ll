; Written by generate.sh from runtime.c.
%struct.anon = type { ptr, ptr, ptr, i64, i64 }
%struct.Opaque = type { [16 x i64] }
%struct.Call = type { ptr, ptr, ptr, ptr, i64, ptr, ptr, i32, ptr }
%struct.Block = type { ptr, ptr, i64, i64, i8 }
%struct.Given = type { ptr, ptr, ptr }
%struct.Descriptor = type { ptr, ptr, i64, [0 x i64] }
%struct.Seat = type { i64, i64, i64, [13 x i64] }
@linsat.cache = internal global ptr null, align 8
@.str = private unnamed_addr constant [2 x i8] c"\0A\00", align 1
@.str.1 = private unnamed_addr constant [1 x i8] zeroinitializer, align 1
@linsat.enter.rt_is_registered = internal global i8 0, align 1
@linsat.stage = internal global i32 0, align 4
@linsat.largest = internal global i64 0, align 8
@.str.2 = private unnamed_addr constant [47 x i8] c"out of memory: a size is negative or too large\00", align 1
@linsat.locked = internal global i8 0, align 1
@linsat.busy = internal global i8 0, align 1
@linsat.seated = internal global i64 0, align 8
@linsat.seats = internal global ptr null, align 8
@linsat.region = internal global %struct.anon zeroinitializer, align 8
@linsat.region_failed = internal global i8 0, align 1
@linsat.mutex = internal global %struct.Opaque zeroinitializer, align 8
@linsat.wake = internal global %struct.Opaque zeroinitializer, align 8
define internal void @linsat.require(ptr %0, i32 %1, ptr %2) nounwind {
  %4 = icmp ne i32 %1, 0
  br i1 %4, label %6, label %5
5:
  call void @linsat.report(ptr %0, i32 3, ptr %2)
  br label %6
6:
  ret void
}
define internal void @linsat.report(ptr %0, i32 %1, ptr %2) nounwind {
  %4 = getelementptr inbounds nuw %struct.Call, ptr %0, i32 0, i32 7
  %5 = cmpxchg ptr %4, i32 0, i32 %1 seq_cst seq_cst, align 8
  %6 = extractvalue { i32, i1 } %5, 1
  %7 = zext i1 %6 to i8
  br i1 %6, label %8, label %10
8:
  %9 = getelementptr inbounds nuw %struct.Call, ptr %0, i32 0, i32 6
  store ptr %2, ptr %9, align 8
  br label %10
10:
  ret void
}
define internal zeroext i1 @linsat.is_ok(ptr %0) nounwind {
  %2 = getelementptr inbounds nuw %struct.Call, ptr %0, i32 0, i32 7
  %3 = load atomic i32, ptr %2 seq_cst, align 4
  %4 = icmp eq i32 %3, 0
  ret i1 %4
}
define internal void @linsat.prefer_huge_pages(ptr %0, i64 %1) nounwind {
  %3 = ptrtoint ptr %0 to i64
  %4 = call i32 @getpagesize()
  %5 = sext i32 %4 to i64
  %6 = urem i64 %3, %5
  %7 = sub i64 0, %6
  %8 = getelementptr inbounds i8, ptr %0, i64 %7
  %9 = add i64 %6, %1
  %10 = call i32 @madvise(ptr %8, i64 %9, i32 14)
  ret void
}
declare i32 @getpagesize()
declare i32 @madvise(ptr, i64, i32)
define internal void @linsat.discard(ptr %0, i64 %1) nounwind {
  %3 = call i32 @getpagesize()
  %4 = sext i32 %3 to i64
  %5 = ptrtoint ptr %0 to i64
  %6 = sub i64 0, %5
  %7 = urem i64 %6, %4
  %8 = add i64 %7, %4
  %9 = icmp uge i64 %1, %8
  br i1 %9, label %10, label %16
10:
  %11 = getelementptr inbounds nuw i8, ptr %0, i64 %7
  %12 = sub i64 %1, %7
  %13 = sub i64 0, %4
  %14 = and i64 %12, %13
  %15 = call i32 @madvise(ptr %11, i64 %14, i32 4)
  br label %16
16:
  ret void
}
define internal void @linsat.adopt(ptr %0, ptr %1, ptr %2, ptr %3) nounwind {
  %5 = getelementptr inbounds nuw %struct.Call, ptr %0, i32 0, i32 8
  %6 = load ptr, ptr %5, align 8
  store ptr %6, ptr %1, align 8
  %.sroa.2.0..sroa_idx = getelementptr inbounds i8, ptr %1, i64 8
  store ptr %2, ptr %.sroa.2.0..sroa_idx, align 8
  %.sroa.3.0..sroa_idx = getelementptr inbounds i8, ptr %1, i64 16
  store ptr %3, ptr %.sroa.3.0..sroa_idx, align 8
  store ptr %1, ptr %5, align 8
  ret void
}
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly, ptr noalias readonly, i64, i1 immarg)
define internal ptr @linsat.keep(ptr %0, ptr %1, i64 %2) nounwind {
  %4 = call ptr @linsat.find(ptr %0, ptr %1)
  %5 = load ptr, ptr %4, align 8
  %6 = icmp ne ptr %5, null
  br i1 %6, label %7, label %13
7:
  %8 = getelementptr inbounds nuw %struct.Block, ptr %5, i32 0, i32 4
  %9 = load i8, ptr %8, align 8
  %10 = trunc i8 %9 to i1
  %11 = getelementptr inbounds %struct.Block, ptr %5, i64 1
  %12 = icmp ne ptr %11, %1
  %or.cond = select i1 %10, i1 true, i1 %12
  br i1 %or.cond, label %13, label %18
13:
  %14 = call ptr @linsat.allocate(ptr %0, i64 %2, i64 64, i64 -1)
  %15 = icmp ne ptr %14, null
  br i1 %15, label %16, label %21
16:
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %14, ptr align 1 %1, i64 %2, i1 false)
  %17 = getelementptr inbounds %struct.Block, ptr %14, i64 -1
  br label %18
18:
  %.015 = phi ptr [ %17, %16 ], [ %5, %7 ]
  %19 = getelementptr inbounds nuw %struct.Block, ptr %.015, i32 0, i32 4
  store i8 1, ptr %19, align 8
  %20 = getelementptr inbounds %struct.Block, ptr %.015, i64 1
  br label %21
21:
  %.0 = phi ptr [ %20, %18 ], [ null, %13 ]
  ret ptr %.0
}
define internal ptr @linsat.find(ptr %0, ptr %1) nounwind {
  %3 = getelementptr inbounds nuw %struct.Call, ptr %0, i32 0, i32 5
  br label %4
4:
  %.0 = phi ptr [ %3, %2 ], [ %16, %15 ]
  %5 = load ptr, ptr %.0, align 8
  %6 = icmp ne ptr %5, null
  br i1 %6, label %7, label %.critedge
7:
  %8 = ptrtoint ptr %1 to i64
  %9 = getelementptr inbounds %struct.Block, ptr %5, i64 1
  %10 = ptrtoint ptr %9 to i64
  %11 = sub i64 %8, %10
  %12 = getelementptr inbounds nuw %struct.Block, ptr %5, i32 0, i32 2
  %13 = load i64, ptr %12, align 8
  %14 = icmp ugt i64 %11, %13
  br i1 %14, label %15, label %.critedge
15:
  %16 = load ptr, ptr %.0, align 8
  br label %4
.critedge:
  ret ptr %.0
}
define internal ptr @linsat.allocate(ptr %0, i64 %1, i64 %2, i64 %3) nounwind {
  %5 = call i64 @pthread_self()
  %6 = lshr i64 %1, 56
  %7 = icmp eq i64 %6, 0
  %8 = lshr i64 %2, 56
  %9 = icmp eq i64 %8, 0
  %or.cond = and i1 %7, %9
  br i1 %or.cond, label %10, label %25
10:
  %11 = or i64 %1, 256
  %12 = call i64 @llvm.ctlz.i64(i64 %11, i1 true)
  %13 = trunc i64 %12 to i32
  %14 = sub nsw i32 61, %13
  %15 = zext i32 %14 to i64
  %16 = shl i64 1, %15
  %17 = add i64 %1, %16
  %18 = sub i64 %17, 1
  %19 = sub i64 0, %16
  %20 = and i64 %18, %19
  call void @linsat.lock()
  %21 = call ptr @linsat.reuse(i64 %20, i64 %2, i64 %5)
  call void @linsat.unlock()
  %22 = icmp ne ptr %21, null
  br i1 %22, label %25, label %23
23:
  %24 = call ptr @linsat.fresh(i64 %20, i64 %2)
  br label %25
25:
  %.022 = phi ptr [ null, %4 ], [ %21, %10 ], [ %24, %23 ]
  %26 = icmp ne ptr %.022, null
  br i1 %26, label %28, label %27
27:
  call void @linsat.report(ptr %0, i32 2, ptr @.str.2)
  br label %39
28:
  %29 = getelementptr inbounds nuw %struct.Block, ptr %.022, i32 0, i32 3
  store i64 %5, ptr %29, align 8
  %30 = getelementptr inbounds nuw %struct.Block, ptr %.022, i32 0, i32 4
  store i8 0, ptr %30, align 8
  call void @linsat.lock()
  %31 = getelementptr inbounds nuw %struct.Block, ptr %.022, i32 0, i32 2
  %32 = load i64, ptr %31, align 8
  %33 = load i64, ptr @linsat.largest, align 8
  %34 = icmp ugt i64 %32, %33
  br i1 %34, label %35, label %36
35:
  store i64 %32, ptr @linsat.largest, align 8
  br label %36
36:
  %37 = getelementptr inbounds nuw %struct.Call, ptr %0, i32 0, i32 5
  call void @linsat.push(ptr %37, ptr %.022)
  call void @linsat.unlock()
  %38 = getelementptr inbounds %struct.Block, ptr %.022, i64 1
  br label %39
39:
  %.0 = phi ptr [ %38, %36 ], [ null, %27 ]
  ret ptr %.0
}
define internal void @linsat.release(ptr %0) nounwind {
  %2 = icmp ne ptr %0, null
  br i1 %2, label %3, label %5
3:
  call void @linsat.lock()
  %4 = getelementptr inbounds %struct.Block, ptr %0, i64 -1
  call void @linsat.push(ptr @linsat.cache, ptr %4)
  call void @linsat.trim(i64 256)
  call void @linsat.unlock()
  br label %5
5:
  ret void
}
define internal void @linsat.lock() nounwind {
  br label %1
1:
  %.0 = phi i64 [ 0, %0 ], [ %5, %4 ]
  %2 = atomicrmw xchg ptr @linsat.locked, i8 1 seq_cst, align 1
  %3 = trunc i8 %2 to i1
  br i1 %3, label %4, label %6
4:
  call void @linsat.spin(i64 %.0)
  %5 = add i64 %.0, 1
  br label %1
6:
  ret void
}
define internal void @linsat.push(ptr %0, ptr %1) nounwind {
  %3 = load ptr, ptr %0, align 8
  store ptr %3, ptr %1, align 8
  store ptr %1, ptr %0, align 8
  ret void
}
define internal void @linsat.trim(i64 %0) nounwind {
  %2 = load i64, ptr @linsat.largest, align 8
  %3 = mul i64 8, %2
  %4 = add i64 67108864, %3
  br label %5
5:
  %.010 = phi i64 [ %0, %1 ], [ %18, %13 ]
  %.09 = phi ptr [ @linsat.cache, %1 ], [ %14, %13 ]
  %.0 = phi i64 [ %4, %1 ], [ %17, %13 ]
  %6 = load ptr, ptr %.09, align 8
  %7 = icmp ne ptr %6, null
  %8 = icmp ugt i64 %.010, 0
  %or.cond = select i1 %7, i1 %8, i1 false
  br i1 %or.cond, label %9, label %.critedge
9:
  %10 = getelementptr inbounds nuw %struct.Block, ptr %6, i32 0, i32 2
  %11 = load i64, ptr %10, align 8
  %12 = icmp ule i64 %11, %.0
  br i1 %12, label %13, label %.critedge
13:
  %14 = load ptr, ptr %.09, align 8
  %15 = getelementptr inbounds nuw %struct.Block, ptr %14, i32 0, i32 2
  %16 = load i64, ptr %15, align 8
  %17 = sub i64 %.0, %16
  %18 = add i64 %.010, -1
  br label %5
.critedge:
  br label %19
19:
  %20 = load ptr, ptr %.09, align 8
  %21 = icmp ne ptr %20, null
  br i1 %21, label %22, label %26
22:
  %23 = call ptr @linsat.pop(ptr %.09)
  %24 = getelementptr inbounds nuw %struct.Block, ptr %23, i32 0, i32 1
  %25 = load ptr, ptr %24, align 8
  call void @free(ptr %25)
  br label %19
26:
  ret void
}
define internal void @linsat.unlock() nounwind {
  store atomic i8 0, ptr @linsat.locked release, align 1
  ret void
}
define internal ptr @linsat.surrender(ptr %0, ptr %1) nounwind {
  %3 = call ptr @linsat.find(ptr %0, ptr %1)
  %4 = load ptr, ptr %3, align 8
  %5 = icmp ne ptr %4, null
  br i1 %5, label %12, label %6
6:
  %7 = call ptr @linsat.find_given(ptr %0, ptr %1)
  %8 = icmp ne ptr %7, null
  br i1 %8, label %9, label %16
9:
  %10 = getelementptr inbounds nuw %struct.Given, ptr %7, i32 0, i32 1
  %11 = load ptr, ptr %10, align 8
  br label %16
12:
  %13 = getelementptr inbounds nuw %struct.Block, ptr %4, i32 0, i32 4
  store i8 1, ptr %13, align 8
  %14 = getelementptr inbounds nuw %struct.Block, ptr %4, i32 0, i32 1
  %15 = load ptr, ptr %14, align 8
  br label %16
16:
  %.0 = phi ptr [ %15, %12 ], [ %11, %9 ], [ %1, %6 ]
  ret ptr %.0
}
define internal ptr @linsat.find_given(ptr %0, ptr %1) nounwind {
  %3 = getelementptr inbounds nuw %struct.Call, ptr %0, i32 0, i32 8
  %4 = load ptr, ptr %3, align 8
  br label %5
5:
  %.0 = phi ptr [ %4, %2 ], [ %12, %11 ]
  %6 = icmp ne ptr %.0, null
  br i1 %6, label %7, label %.critedge
7:
  %8 = getelementptr inbounds nuw %struct.Given, ptr %.0, i32 0, i32 2
  %9 = load ptr, ptr %8, align 8
  %10 = icmp ne ptr %9, %1
  br i1 %10, label %11, label %.critedge
11:
  %12 = load ptr, ptr %.0, align 8
  br label %5
.critedge:
  ret ptr %.0
}
define internal ptr @linsat.gather(ptr %0, ptr %1, i64 %2, i64 %3) nounwind {
  %5 = getelementptr inbounds nuw %struct.Descriptor, ptr %1, i32 0, i32 3
  %6 = getelementptr inbounds i64, ptr %5, i64 %2
  %7 = getelementptr inbounds nuw %struct.Descriptor, ptr %1, i32 0, i32 1
  %8 = load ptr, ptr %7, align 8
  %9 = getelementptr inbounds nuw %struct.Descriptor, ptr %1, i32 0, i32 2
  %10 = load i64, ptr %9, align 8
  %11 = mul nsw i64 %10, %3
  %12 = getelementptr inbounds i8, ptr %8, i64 %11
  br label %13
13:
  %.063 = phi i64 [ %2, %4 ], [ %28, %.critedge65 ]
  %.062 = phi i64 [ 1, %4 ], [ %27, %.critedge65 ]
  %14 = icmp sgt i64 %.063, 0
  br i1 %14, label %15, label %.critedge
15:
  %16 = sub nsw i64 %.063, 1
  %17 = getelementptr inbounds i64, ptr %5, i64 %16
  %18 = load i64, ptr %17, align 8
  %19 = icmp eq i64 %18, 1
  br i1 %19, label %.critedge65, label %20
20:
  %21 = getelementptr inbounds i64, ptr %6, i64 %16
  %22 = load i64, ptr %21, align 8
  %23 = icmp eq i64 %22, %.062
  br i1 %23, label %.critedge65, label %.critedge
.critedge65:
  %24 = sub nsw i64 %.063, 1
  %25 = getelementptr inbounds i64, ptr %5, i64 %24
  %26 = load i64, ptr %25, align 8
  %27 = mul nsw i64 %.062, %26
  %28 = add nsw i64 %.063, -1
  br label %13
.critedge:
  br label %29
29:
  %.061 = phi i64 [ 1, %.critedge ], [ %34, %31 ]
  %.060 = phi i64 [ 0, %.critedge ], [ %35, %31 ]
  %30 = icmp slt i64 %.060, %.063
  br i1 %30, label %31, label %36
31:
  %32 = getelementptr inbounds i64, ptr %5, i64 %.060
  %33 = load i64, ptr %32, align 8
  %34 = mul nsw i64 %.061, %33
  %35 = add nsw i64 %.060, 1
  br label %29
36:
  %37 = icmp eq i64 %.063, 0
  %38 = icmp eq i64 %.062, 0
  %or.cond = select i1 %37, i1 true, i1 %38
  %39 = icmp eq i64 %.061, 0
  %or.cond66 = select i1 %or.cond, i1 true, i1 %39
  br i1 %or.cond66, label %69, label %40
40:
  %41 = mul nsw i64 %.061, %.062
  %42 = mul nsw i64 %41, %3
  %43 = call ptr @linsat.allocate(ptr %0, i64 %42, i64 64, i64 -1)
  br label %44
44:
  %.058 = phi i64 [ 0, %40 ], [ %68, %61 ]
  %45 = icmp ne ptr %43, null
  %46 = icmp slt i64 %.058, %.061
  %spec.select = select i1 %45, i1 %46, i1 false
  br i1 %spec.select, label %47, label %69
47:
  %48 = sub nsw i64 %.063, 1
  br label %49
49:
  %.057 = phi i64 [ 0, %47 ], [ %58, %51 ]
  %.056 = phi i64 [ %48, %47 ], [ %59, %51 ]
  %.0 = phi i64 [ %.058, %47 ], [ %60, %51 ]
  %50 = icmp sge i64 %.056, 0
  br i1 %50, label %51, label %61
51:
  %52 = getelementptr inbounds i64, ptr %5, i64 %.056
  %53 = load i64, ptr %52, align 8
  %54 = srem i64 %.0, %53
  %55 = getelementptr inbounds i64, ptr %6, i64 %.056
  %56 = load i64, ptr %55, align 8
  %57 = mul nsw i64 %54, %56
  %58 = add nsw i64 %.057, %57
  %59 = add nsw i64 %.056, -1
  %60 = sdiv i64 %.0, %53
  br label %49
61:
  %62 = mul nsw i64 %.058, %.062
  %63 = mul nsw i64 %62, %3
  %64 = getelementptr inbounds i8, ptr %43, i64 %63
  %65 = mul nsw i64 %.057, %3
  %66 = getelementptr inbounds i8, ptr %12, i64 %65
  %67 = mul nsw i64 %.062, %3
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %64, ptr align 1 %66, i64 %67, i1 false)
  %68 = add nsw i64 %.058, 1
  br label %44
69:
  %.059 = phi ptr [ %12, %36 ], [ %43, %44 ]
  ret ptr %.059
}
define internal i32 @linsat.leave(ptr %0, ptr %1) nounwind {
  call void @linsat.lock()
  br label %3
3:
  %4 = getelementptr inbounds nuw %struct.Call, ptr %0, i32 0, i32 5
  %5 = load ptr, ptr %4, align 8
  %6 = icmp ne ptr %5, null
  br i1 %6, label %7, label %16
7:
  %8 = call ptr @linsat.pop(ptr %4)
  %9 = getelementptr inbounds nuw %struct.Block, ptr %8, i32 0, i32 4
  %10 = load i8, ptr %9, align 8
  %11 = trunc i8 %10 to i1
  br i1 %11, label %12, label %14
12:
  %13 = call zeroext i1 @linsat.is_ok(ptr %0)
  br i1 %13, label %15, label %14
14:
  call void @linsat.push(ptr @linsat.cache, ptr %8)
  br label %15
15:
  br label %3
16:
  call void @linsat.trim(i64 256)
  call void @linsat.unlock()
  %17 = icmp ne ptr %1, null
  br i1 %17, label %18, label %21
18:
  %19 = getelementptr inbounds nuw %struct.Call, ptr %0, i32 0, i32 6
  %20 = load ptr, ptr %19, align 8
  store ptr %20, ptr %1, align 8
  br label %21
21:
  %22 = getelementptr inbounds nuw %struct.Call, ptr %0, i32 0, i32 7
  %23 = load atomic i32, ptr %22 seq_cst, align 4
  ret i32 %23
}
define internal ptr @linsat.pop(ptr %0) nounwind {
  %2 = load ptr, ptr %0, align 8
  %3 = load ptr, ptr %2, align 8
  store ptr %3, ptr %0, align 8
  ret ptr %2
}
define internal void @linsat.leave_or_abort(ptr %0) nounwind {
  %2 = call i32 @linsat.leave(ptr %0, ptr null)
  %3 = icmp eq i32 %2, 0
  br i1 %3, label %4, label %5
4:
  ret void
5:
  %6 = getelementptr inbounds nuw %struct.Call, ptr %0, i32 0, i32 6
  %7 = load ptr, ptr %6, align 8
  %8 = call i64 @strlen(ptr %7)
  %9 = call i64 @write(i32 2, ptr %7, i64 %8)
  %10 = call i64 @write(i32 2, ptr @.str, i64 1)
  call void @abort()
  unreachable
}
declare i64 @write(i32, ptr, i64)
declare i64 @strlen(ptr)
declare void @abort()
define internal void @linsat.enter(ptr %0) nounwind {
  %2 = call i64 @linsat.stack_floor()
  store ptr @linsat.allocate, ptr %0, align 8
  %.sroa.2.0..sroa_idx = getelementptr inbounds i8, ptr %0, i64 8
  store ptr @linsat.free, ptr %.sroa.2.0..sroa_idx, align 8
  %.sroa.3.0..sroa_idx = getelementptr inbounds i8, ptr %0, i64 16
  store ptr @linsat.parallel, ptr %.sroa.3.0..sroa_idx, align 8
  %.sroa.4.0..sroa_idx = getelementptr inbounds i8, ptr %0, i64 24
  store ptr @linsat.fail, ptr %.sroa.4.0..sroa_idx, align 8
  %.sroa.5.0..sroa_idx = getelementptr inbounds i8, ptr %0, i64 32
  store i64 %2, ptr %.sroa.5.0..sroa_idx, align 8
  %.sroa.6.0..sroa_idx = getelementptr inbounds i8, ptr %0, i64 40
  store ptr null, ptr %.sroa.6.0..sroa_idx, align 8
  %.sroa.7.0..sroa_idx = getelementptr inbounds i8, ptr %0, i64 48
  store ptr @.str.1, ptr %.sroa.7.0..sroa_idx, align 8
  %.sroa.8.0..sroa_idx = getelementptr inbounds i8, ptr %0, i64 56
  store i32 0, ptr %.sroa.8.0..sroa_idx, align 8
  %.sroa.9.0..sroa_idx = getelementptr inbounds i8, ptr %0, i64 60
  store i32 0, ptr %.sroa.9.0..sroa_idx, align 4
  %.sroa.10.0..sroa_idx = getelementptr inbounds i8, ptr %0, i64 64
  store ptr null, ptr %.sroa.10.0..sroa_idx, align 8
  br label %3
3:
  %4 = load atomic i32, ptr @linsat.stage seq_cst, align 4
  %5 = icmp ne i32 %4, 2
  br i1 %5, label %6, label %.critedge
6:
  %7 = call zeroext i1 @linsat.is_ok(ptr %0)
  br i1 %7, label %8, label %.critedge
8:
  %9 = cmpxchg ptr @linsat.stage, i32 0, i32 1 seq_cst seq_cst, align 4
  %10 = extractvalue { i32, i1 } %9, 1
  %11 = zext i1 %10 to i8
  br i1 %10, label %14, label %12
12:
  %13 = call i32 @sched_yield()
  br label %3
14:
  %15 = load i8, ptr @linsat.enter.rt_is_registered, align 1
  %16 = trunc i8 %15 to i1
  br i1 %16, label %20, label %17
17:
  store i8 1, ptr @linsat.enter.rt_is_registered, align 1
  %18 = call i32 @atexit(ptr @linsat.unload)
  %19 = call i32 @pthread_atfork(ptr @linsat.lock, ptr @linsat.unlock, ptr @linsat.forked)
  br label %20
20:
  %21 = call zeroext i1 @linsat.initialize(ptr %0)
  %22 = zext i1 %21 to i8
  call void @linsat.lock()
  call void @linsat.trim(i64 0)
  store i64 0, ptr @linsat.largest, align 8
  call void @linsat.unlock()
  %23 = select i1 %21, i32 2, i32 0
  store atomic i32 %23, ptr @linsat.stage seq_cst, align 4
  br label %3
.critedge:
  ret void
}
define internal void @linsat.free(ptr %0, ptr %1) nounwind {
  call void @linsat.lock()
  %3 = call ptr @linsat.find(ptr %0, ptr %1)
  %4 = call ptr @linsat.find_given(ptr %0, ptr %1)
  %5 = load ptr, ptr %3, align 8
  %6 = icmp ne ptr %5, null
  br i1 %6, label %7, label %9
7:
  %8 = call ptr @linsat.pop(ptr %3)
  call void @linsat.push(ptr @linsat.cache, ptr %8)
  br label %14
9:
  %10 = icmp ne ptr %4, null
  br i1 %10, label %11, label %14
11:
  %12 = getelementptr inbounds nuw %struct.Given, ptr %4, i32 0, i32 1
  %13 = load ptr, ptr %12, align 8
  call void @free(ptr %13)
  store ptr null, ptr %12, align 8
  br label %14
14:
  call void @linsat.unlock()
  ret void
}
define internal zeroext i1 @linsat.parallel(ptr %0, ptr %1, ptr %2, i64 %3) nounwind {
  %5 = load i64, ptr @linsat.threads, align 8
  %6 = icmp eq i64 %5, 1
  %7 = icmp eq i64 %3, 1
  %or.cond = or i1 %6, %7
  br i1 %or.cond, label %14, label %8
8:
  %9 = load atomic i8, ptr @linsat.busy seq_cst, align 1
  %10 = trunc i8 %9 to i1
  br i1 %10, label %14, label %11
11:
  %12 = atomicrmw xchg ptr @linsat.busy, i8 1 seq_cst, align 1
  %13 = trunc i8 %12 to i1
  br i1 %13, label %14, label %16
14:
  %15 = call zeroext i1 %1(ptr %0, ptr %2, i64 0, i64 %3)
  br label %56
16:
  %17 = load i64, ptr @linsat.seated, align 8
  %18 = icmp ne i64 %17, 0
  br i1 %18, label %20, label %19
19:
  call void @linsat.start()
  br label %20
20:
  %21 = load ptr, ptr @linsat.seats, align 8
  %22 = icmp ne ptr %21, null
  br i1 %22, label %25, label %23
23:
  %24 = call zeroext i1 %1(ptr %0, ptr %2, i64 0, i64 %3)
  br label %56
25:
  %26 = load i64, ptr @linsat.seated, align 8
  %27 = icmp ult i64 %3, %26
  %. = select i1 %27, i64 %3, i64 %26
  store ptr %0, ptr @linsat.region, align 8
  store ptr %1, ptr getelementptr inbounds (i8, ptr @linsat.region, i64 8), align 8
  store ptr %2, ptr getelementptr inbounds (i8, ptr @linsat.region, i64 16), align 8
  store i64 %3, ptr getelementptr inbounds (i8, ptr @linsat.region, i64 24), align 8
  store i64 %., ptr getelementptr inbounds (i8, ptr @linsat.region, i64 32), align 8
  store atomic i8 0, ptr @linsat.region_failed seq_cst, align 1
  br label %28
28:
  %.033 = phi i64 [ 0, %25 ], [ %34, %30 ]
  %29 = icmp ult i64 %.033, %.
  br i1 %29, label %30, label %35
30:
  %31 = load ptr, ptr @linsat.seats, align 8
  %32 = getelementptr inbounds nuw %struct.Seat, ptr %31, i64 %.033
  %33 = getelementptr inbounds nuw %struct.Seat, ptr %32, i32 0, i32 1
  store atomic i64 0, ptr %33 seq_cst, align 8
  %34 = add i64 %.033, 1
  br label %28
35:
  call void @linsat.post(i64 %., i64 1)
  call void @linsat.work(i64 0)
  %36 = load ptr, ptr @linsat.seats, align 8
  %37 = getelementptr inbounds %struct.Seat, ptr %36, i64 1
  br label %38
38:
  %.032 = phi ptr [ %37, %35 ], [ %50, %49 ]
  %39 = load ptr, ptr @linsat.seats, align 8
  %40 = getelementptr inbounds nuw %struct.Seat, ptr %39, i64 %.
  %41 = icmp ult ptr %.032, %40
  br i1 %41, label %42, label %51
42:
  %43 = call zeroext i1 @linsat.change(ptr %.032, i64 1, i64 0)
  br i1 %43, label %49, label %44
44:
  %.031 = phi i64 [ %48, %47 ], [ 0, %42 ]
  %45 = load atomic i64, ptr %.032 seq_cst, align 8
  %46 = icmp eq i64 %45, 2
  br i1 %46, label %47, label %49
47:
  call void @linsat.spin(i64 %.031)
  %48 = add i64 %.031, 1
  br label %44
49:
  %50 = getelementptr inbounds nuw %struct.Seat, ptr %.032, i32 1
  br label %38
51:
  %52 = load atomic i8, ptr @linsat.region_failed seq_cst, align 1
  %53 = trunc i8 %52 to i1
  %54 = xor i1 %53, true
  %55 = zext i1 %54 to i8
  store atomic i8 0, ptr @linsat.busy seq_cst, align 1
  br label %56
56:
  %.0 = phi i1 [ %15, %14 ], [ %54, %51 ], [ %24, %23 ]
  ret i1 %.0
}
define internal void @linsat.fail(ptr %0, ptr %1, i64 %2, i64 %3) nounwind {
  call void @linsat.report(ptr %0, i32 1, ptr %1)
  ret void
}
declare void @llvm.memset.p0.i64(ptr writeonly, i8, i64, i1 immarg)
declare i32 @sched_yield()
declare i32 @atexit(ptr)
define internal void @linsat.unload() nounwind {
  %1 = atomicrmw xchg ptr @linsat.busy, i8 1 seq_cst, align 1
  %2 = trunc i8 %1 to i1
  br i1 %2, label %17, label %3
3:
  %4 = load i64, ptr @linsat.seated, align 8
  call void @linsat.post(i64 %4, i64 4)
  br label %5
5:
  %.0 = phi i64 [ 1, %3 ], [ %14, %8 ]
  %6 = load i64, ptr @linsat.seated, align 8
  %7 = icmp ult i64 %.0, %6
  br i1 %7, label %8, label %15
8:
  %9 = load ptr, ptr @linsat.seats, align 8
  %10 = getelementptr inbounds nuw %struct.Seat, ptr %9, i64 %.0
  %11 = getelementptr inbounds nuw %struct.Seat, ptr %10, i32 0, i32 2
  %12 = load i64, ptr %11, align 8
  %13 = call i32 @pthread_join(i64 %12, ptr null)
  %14 = add i64 %.0, 1
  br label %5
15:
  %16 = load ptr, ptr @linsat.seats, align 8
  call void @free(ptr %16)
  br label %17
17:
  call void @linsat.lock()
  call void @linsat.trim(i64 0)
  call void @linsat.unlock()
  ret void
}
declare i32 @pthread_atfork(ptr, ptr, ptr)
define internal void @linsat.forked() nounwind {
  %1 = load atomic i32, ptr @linsat.stage seq_cst, align 4
  %2 = icmp eq i32 %1, 1
  br i1 %2, label %3, label %4
3:
  store atomic i32 0, ptr @linsat.stage seq_cst, align 4
  br label %4
4:
  store ptr null, ptr @linsat.seats, align 8
  store i64 0, ptr @linsat.seated, align 8
  store atomic i8 0, ptr @linsat.busy seq_cst, align 1
  call void @linsat.unlock()
  ret void
}
declare i64 @pthread_self()
declare i64 @llvm.ctlz.i64(i64, i1 immarg)
define internal ptr @linsat.reuse(i64 %0, i64 %1, i64 %2) nounwind {
  br label %4
4:
  %.013 = phi ptr [ null, %3 ], [ %.1, %25 ]
  %.0 = phi ptr [ @linsat.cache, %3 ], [ %26, %25 ]
  %5 = load ptr, ptr %.0, align 8
  %6 = icmp ne ptr %5, null
  br i1 %6, label %7, label %27
7:
  %8 = getelementptr inbounds nuw %struct.Block, ptr %5, i32 0, i32 2
  %9 = load i64, ptr %8, align 8
  %10 = icmp ne i64 %9, %0
  br i1 %10, label %25, label %11
11:
  %12 = getelementptr inbounds %struct.Block, ptr %5, i64 1
  %13 = ptrtoint ptr %12 to i64
  %14 = sub i64 %1, 1
  %15 = and i64 %13, %14
  %16 = icmp ne i64 %15, 0
  br i1 %16, label %25, label %17
17:
  %18 = getelementptr inbounds nuw %struct.Block, ptr %5, i32 0, i32 3
  %19 = load i64, ptr %18, align 8
  %20 = icmp eq i64 %19, %2
  br i1 %20, label %21, label %23
21:
  %22 = call ptr @linsat.pop(ptr %.0)
  br label %31
23:
  %24 = icmp ne ptr %.013, null
  %spec.select = select i1 %24, ptr %.013, ptr %.0
  br label %25
25:
  %.1 = phi ptr [ %spec.select, %23 ], [ %.013, %11 ], [ %.013, %7 ]
  %26 = load ptr, ptr %.0, align 8
  br label %4
27:
  %28 = icmp ne ptr %.013, null
  br i1 %28, label %29, label %31
29:
  %30 = call ptr @linsat.pop(ptr %.013)
  br label %31
31:
  %.014 = phi ptr [ %22, %21 ], [ %30, %29 ], [ null, %27 ]
  ret ptr %.014
}
define internal ptr @linsat.fresh(i64 %0, i64 %1) nounwind {
  %3 = alloca ptr, align 8
  %4 = add i64 %1, %0
  %5 = add i64 %4, 1
  %6 = icmp ugt i64 %5, 1048576
  %7 = icmp ult i64 %1, 2097152
  %or.cond = and i1 %6, %7
  %8 = select i1 %or.cond, i64 2097152, i64 %1
  %9 = add i64 %5, %8
  %10 = sub i64 %9, 1
  %11 = sub i64 0, %8
  %12 = and i64 %10, %11
  %13 = call i32 @posix_memalign(ptr %3, i64 %8, i64 %12)
  %14 = icmp ne i32 %13, 0
  br i1 %14, label %25, label %15
15:
  %16 = icmp uge i64 %8, 2097152
  br i1 %16, label %17, label %19
17:
  %18 = load ptr, ptr %3, align 8
  call void @linsat.prefer_huge_pages(ptr %18, i64 %12)
  br label %19
19:
  %20 = load ptr, ptr %3, align 8
  %21 = getelementptr inbounds nuw i8, ptr %20, i64 %1
  %22 = getelementptr inbounds %struct.Block, ptr %21, i64 -1
  %23 = getelementptr inbounds nuw %struct.Block, ptr %22, i32 0, i32 1
  store ptr %20, ptr %23, align 8
  %24 = getelementptr inbounds nuw %struct.Block, ptr %22, i32 0, i32 2
  store i64 %0, ptr %24, align 8
  br label %25
25:
  %.0 = phi ptr [ %22, %19 ], [ null, %2 ]
  ret ptr %.0
}
declare i32 @posix_memalign(ptr, i64, i64)
define internal void @linsat.spin(i64 %0) nounwind {
  %2 = urem i64 %0, 1024
  %3 = icmp eq i64 %2, 1023
  br i1 %3, label %4, label %6
4:
  %5 = call i32 @sched_yield()
  br label %7
6:
  call void @linsat.pause()
  br label %7
7:
  ret void
}
declare void @free(ptr)
define internal void @linsat.start() nounwind {
  %1 = alloca %struct.Opaque, align 8
  store i64 1, ptr @linsat.seated, align 8
  %2 = load i64, ptr @linsat.threads, align 8
  %3 = call ptr @calloc(i64 %2, i64 128)
  store ptr %3, ptr @linsat.seats, align 8
  %4 = icmp ne ptr %3, null
  br i1 %4, label %5, label %26
5:
  %6 = call i32 @pthread_mutex_init(ptr @linsat.mutex, ptr null)
  %7 = call i32 @pthread_cond_init(ptr @linsat.wake, ptr null)
  %8 = call i32 @pthread_attr_init(ptr %1)
  %9 = call i32 @pthread_attr_setstacksize(ptr %1, i64 8388608)
  %10 = load ptr, ptr @linsat.seats, align 8
  %11 = getelementptr inbounds %struct.Seat, ptr %10, i64 1
  br label %12
12:
  %.0 = phi ptr [ %11, %5 ], [ %21, %20 ]
  %13 = load i64, ptr @linsat.seated, align 8
  %14 = load i64, ptr @linsat.threads, align 8
  %15 = icmp ult i64 %13, %14
  br i1 %15, label %16, label %24
16:
  %17 = getelementptr inbounds nuw %struct.Seat, ptr %.0, i32 0, i32 2
  %18 = call i32 @pthread_create(ptr %17, ptr %1, ptr @linsat.serve, ptr %.0)
  %19 = icmp ne i32 %18, 0
  br i1 %19, label %24, label %20
20:
  %21 = getelementptr inbounds nuw %struct.Seat, ptr %.0, i32 1
  %22 = load i64, ptr @linsat.seated, align 8
  %23 = add i64 %22, 1
  store i64 %23, ptr @linsat.seated, align 8
  br label %12
24:
  %25 = call i32 @pthread_attr_destroy(ptr %1)
  br label %26
26:
  ret void
}
define internal void @linsat.post(i64 %0, i64 %1) nounwind {
  br label %3
3:
  %.09 = phi i64 [ 1, %2 ], [ %16, %5 ]
  %.0 = phi i8 [ 0, %2 ], [ %15, %5 ]
  %4 = icmp ult i64 %.09, %0
  br i1 %4, label %5, label %17
5:
  %6 = load ptr, ptr @linsat.seats, align 8
  %7 = getelementptr inbounds nuw %struct.Seat, ptr %6, i64 %.09
  %8 = atomicrmw xchg ptr %7, i64 %1 seq_cst, align 8
  %9 = icmp eq i64 %8, 3
  %10 = zext i1 %9 to i32
  %11 = trunc i8 %.0 to i1
  %12 = zext i1 %11 to i32
  %13 = or i32 %12, %10
  %14 = icmp ne i32 %13, 0
  %15 = zext i1 %14 to i8
  %16 = add i64 %.09, 1
  br label %3
17:
  %18 = trunc i8 %.0 to i1
  br i1 %18, label %19, label %23
19:
  %20 = call i32 @pthread_mutex_lock(ptr @linsat.mutex)
  %21 = call i32 @pthread_mutex_unlock(ptr @linsat.mutex)
  %22 = call i32 @pthread_cond_broadcast(ptr @linsat.wake)
  br label %23
23:
  ret void
}
define internal void @linsat.work(i64 %0) nounwind {
  %2 = load i64, ptr getelementptr inbounds nuw (%struct.anon, ptr @linsat.region, i32 0, i32 4), align 8
  %3 = load i64, ptr getelementptr inbounds nuw (%struct.anon, ptr @linsat.region, i32 0, i32 3), align 8
  %4 = udiv i64 %3, %2
  %5 = urem i64 %3, %2
  %6 = sub i64 %4, 1
  %7 = udiv i64 %6, 32
  %8 = add i64 %7, 1
  br label %9
9:
  %.0 = phi i64 [ 0, %1 ], [ %45, %.critedge ]
  %10 = icmp ult i64 %.0, %2
  br i1 %10, label %11, label %46
11:
  %12 = add i64 %0, %.0
  %13 = urem i64 %12, %2
  %14 = mul i64 %13, %4
  %15 = icmp ult i64 %13, %5
  %. = select i1 %15, i64 %13, i64 %5
  %16 = add i64 %14, %.
  %17 = add i64 %16, %4
  %18 = zext i1 %15 to i32
  %19 = sext i32 %18 to i64
  %20 = add i64 %17, %19
  %21 = load ptr, ptr @linsat.seats, align 8
  %22 = getelementptr inbounds nuw %struct.Seat, ptr %21, i64 %13
  %23 = getelementptr inbounds nuw %struct.Seat, ptr %22, i32 0, i32 1
  br label %24
24:
  %25 = load atomic i64, ptr %23 seq_cst, align 8
  %26 = add i64 %16, %25
  %27 = icmp ult i64 %26, %20
  br i1 %27, label %28, label %.critedge
28:
  %29 = load atomic i8, ptr @linsat.region_failed seq_cst, align 1
  %30 = trunc i8 %29 to i1
  %31 = xor i1 %30, true
  br i1 %31, label %32, label %.critedge
32:
  %33 = atomicrmw add ptr %23, i64 %8 seq_cst, align 8
  %34 = add i64 %16, %33
  %35 = add i64 %34, %8
  %36 = icmp ult i64 %35, %20
  %.37 = select i1 %36, i64 %35, i64 %20
  %37 = icmp ult i64 %34, %20
  br i1 %37, label %38, label %44
38:
  %39 = load ptr, ptr getelementptr inbounds nuw (%struct.anon, ptr @linsat.region, i32 0, i32 1), align 8
  %40 = load ptr, ptr @linsat.region, align 8
  %41 = load ptr, ptr getelementptr inbounds nuw (%struct.anon, ptr @linsat.region, i32 0, i32 2), align 8
  %42 = call zeroext i1 %39(ptr %40, ptr %41, i64 %34, i64 %.37)
  br i1 %42, label %44, label %43
43:
  store atomic i8 1, ptr @linsat.region_failed seq_cst, align 1
  br label %44
44:
  br label %24
.critedge:
  %45 = add i64 %.0, 1
  br label %9
46:
  ret void
}
define internal zeroext i1 @linsat.change(ptr %0, i64 %1, i64 %2) nounwind {
  %4 = cmpxchg ptr %0, i64 %1, i64 %2 seq_cst seq_cst, align 8
  %5 = extractvalue { i64, i1 } %4, 1
  %6 = zext i1 %5 to i8
  ret i1 %5
}
declare ptr @calloc(i64, i64)
declare i32 @pthread_mutex_init(ptr, ptr)
declare i32 @pthread_cond_init(ptr, ptr)
declare i32 @pthread_attr_init(ptr)
declare i32 @pthread_attr_setstacksize(ptr, i64)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
define internal ptr @linsat.serve(ptr %0) nounwind {
  br label %2
2:
  %.0 = phi i64 [ 0, %1 ], [ %31, %30 ]
  %3 = load atomic i64, ptr %0 seq_cst, align 8
  %4 = icmp ne i64 %3, 4
  br i1 %4, label %5, label %32
5:
  %6 = load atomic i64, ptr %0 seq_cst, align 8
  %7 = icmp eq i64 %6, 1
  br i1 %7, label %8, label %16
8:
  %9 = call zeroext i1 @linsat.change(ptr %0, i64 1, i64 2)
  br i1 %9, label %10, label %16
10:
  %11 = load ptr, ptr @linsat.seats, align 8
  %12 = ptrtoint ptr %0 to i64
  %13 = ptrtoint ptr %11 to i64
  %14 = sub i64 %12, %13
  %15 = sdiv exact i64 %14, 128
  call void @linsat.work(i64 %15)
  store atomic i64 0, ptr %0 seq_cst, align 8
  br label %30
16:
  %17 = icmp ugt i64 %.0, 131072
  br i1 %17, label %18, label %29
18:
  %19 = call zeroext i1 @linsat.change(ptr %0, i64 0, i64 3)
  br i1 %19, label %20, label %29
20:
  %21 = call i32 @pthread_mutex_lock(ptr @linsat.mutex)
  br label %22
22:
  %23 = load atomic i64, ptr %0 seq_cst, align 8
  %24 = icmp eq i64 %23, 3
  br i1 %24, label %25, label %27
25:
  %26 = call i32 @pthread_cond_wait(ptr @linsat.wake, ptr @linsat.mutex)
  br label %22
27:
  %28 = call i32 @pthread_mutex_unlock(ptr @linsat.mutex)
  br label %30
29:
  call void @linsat.spin(i64 %.0)
  br label %30
30:
  %.1 = phi i64 [ 0, %10 ], [ 0, %27 ], [ %.0, %29 ]
  %31 = add i64 %.1, 1
  br label %2
32:
  ret ptr null
}
declare i32 @pthread_attr_destroy(ptr)
declare i32 @pthread_mutex_lock(ptr)
declare i32 @pthread_cond_wait(ptr, ptr)
declare i32 @pthread_mutex_unlock(ptr)
declare i32 @pthread_cond_broadcast(ptr)
declare i32 @pthread_join(i64, ptr)
