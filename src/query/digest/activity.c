#include "query/digest/activity.h"

/* Each name is followed by a comma, and one that ends in a star stands for all that start so. */
static const char *const names[ACTIVITIES] = {
    [ACTIVITY_NONE] = "",
    [ACTIVITY_COLLECTION] =
        "runtime.gcBgMarkWorker*,runtime.gcAssistAlloc*,runtime.gcDrain*,runtime.gcStart*,"
        "runtime.gcMark*,runtime.GC,runtime._GC,runtime.bgsweep,runtime.bgscavenge,"
        "runtime.sweepone,runtime.(*sweepLocked).sweep,runtime.markroot*,runtime.scanobject,"
        "runtime.wbBufFlush*,runtime.gcWriteBarrier*,gcWriteBarrier*,runtime.bulkBarrier*,"
        "(garbage collector),Garbage Collection,v8::internal::Heap::CollectGarbage*,"
        "v8::internal::Scavenger*,v8::internal::ConcurrentMarking*,gc_collect*,_PyGC_Collect*,"
        "GCTaskThread::run*,ConcurrentGCThread::run*,VM_G1*,VM_ParallelGC*,VM_GenCollect*,"
        "G1ParScan*,G1CM*,G1Evacuate*,GC_active,",
    [ACTIVITY_ALLOCATION] =
        "runtime.mallocgc*,runtime.newobject,runtime.newarray,runtime.makeslice*,"
        "runtime.growslice,malloc,calloc,realloc,free,cfree,posix_memalign,aligned_alloc,"
        "_int_malloc,_int_free,__libc_malloc*,__libc_calloc,__libc_realloc,__libc_free,"
        "__GI___libc_malloc,__GI___libc_calloc,__GI___libc_realloc,__GI___libc_free,"
        "operator new*,operator delete*,tc_malloc,tc_free,tc_new*,tc_delete*,je_*,_rjem_*,"
        "mi_malloc*,mi_free,__rust_alloc*,__rust_realloc,__rust_dealloc,__rdl_*,alloc::alloc::*,"
        "_PyObject_Malloc,_PyObject_Free,PyObject_Malloc,PyObject_Free,MemAllocator::*,"
        "OptoRuntime::new_*,",
    [ACTIVITY_SCHEDULING] =
        "runtime.schedule,runtime.park_m,runtime.findRunnable,runtime.findrunnable,runtime.goexit0,"
        "runtime.gosched*,runtime.Gosched,runtime.gopreempt_m,runtime.goready*,runtime.ready,"
        "runtime.wakep,runtime.newproc*,runtime.sysmon,runtime.exitsyscall0,runtime.stopm,"
        "runtime.gopark,sched_yield,__sched_yield,",
    [ACTIVITY_SYSTEM_CALLS] =
        "syscall.Syscall*,syscall.RawSyscall*,syscall.syscall*,syscall.rawSyscall*,"
        "runtime/internal/syscall.*,internal/runtime/syscall*,golang.org/x/sys/unix.Syscall*,"
        "golang.org/x/sys/unix.RawSyscall*,entry_SYSCALL*,do_syscall_64*,el0_svc*,system_call*,"
        "syscall,read,write,__GI___libc_read,__GI___libc_write,__libc_read,__libc_write,"
        "epoll_wait,sun.nio.ch.EPoll.wait,sun.nio.ch.FileDispatcherImpl.read0,"
        "sun.nio.ch.FileDispatcherImpl.write0,sun.nio.ch.SocketDispatcher.read0,"
        "sun.nio.ch.SocketDispatcher.write0,",
    [ACTIVITY_LOCKS] =
        "sync.(*Mutex).*,sync.(*RWMutex).*,internal/sync.(*Mutex).*,runtime.lock,runtime.lock2,"
        "runtime.unlock,runtime.unlock2,pthread_mutex_*,___pthread_mutex_*,__pthread_mutex_*,"
        "__GI___pthread_mutex_*,pthread_rwlock_*,pthread_spin_*,__lll_lock_wait*,std::mutex::*,"
        "absl::Mutex::*,std::sys::sync::mutex::*,std::sys::sync::rwlock::*,parking_lot::raw_*,"
        "java.util.concurrent.locks.Reentrant*,java/util/concurrent/locks/Reentrant*,"
        "ObjectMonitor::enter*,ObjectSynchronizer::enter*,take_gil,",
    [ACTIVITY_IDLE] = "(idle),do_idle*,cpu_idle*,cpu_startup_entry*,default_idle*,intel_idle*,",
};

enum activity activity_of(struct str name)
{
    const char *version = str_find(name, STR("@")); /* as in malloc@plt and malloc@@GLIBC_2.2.5 */
    name = version ? str_between(name.ptr, version) : name;
    for (enum activity activity = ACTIVITY_NONE + 1; name.len && activity < ACTIVITIES;
         activity++) {
        for (const char *entry = names[activity], *end; (end = strchr(entry, ',')); entry = end + 1)
            if (*entry == name.ptr[0] &&
                (end[-1] == '*' ? str_starts_with(name, str_between(entry, end - 1))
                                : str_equal(name, str_between(entry, end))))
                return activity;
    }
    return ACTIVITY_NONE;
}
