// Mutexes, conditions, semaphores, barriers and one-time initialisation: each a release and an acquire.
#include "runtime/hooks/hooks.h"

#include <semaphore.h>

#define RELEASE(object) sync_note(SYNC_RELEASE, (uintptr_t)(object), 0, CALLER)
#define ACQUIRE(object) sync_note(SYNC_ACQUIRE, (uintptr_t)(object), 0, CALLER)

static int noted_unless(int error, SyncKind kind, const volatile void *object, const void *caller)
{
    if (error == 0)
        sync_note(kind, (uintptr_t)object, 0, caller);
    return error;
}

#define LOCK_HOOKS(type, lock, try_lock)                                                                     \
    int try_lock(type *object) /* NOLINT(bugprone-macro-parentheses) */                                      \
    {                                                                                                        \
        callbacks_park();                                                                                    \
        return noted_unless(REAL(try_lock)(object), SYNC_ACQUIRE, object, CALLER);                           \
    }                                                                                                        \
    int lock(type *object) /* NOLINT(bugprone-macro-parentheses) */                                          \
    {                                                                                                        \
        if (host_active == NULL)                                                                             \
            return REAL(lock)(object);                                                                       \
        callbacks_park();                                                                                    \
        return noted_unless(REAL(try_lock)(object) == 0 ? 0 : BLOCKING(REAL(lock)(object)), SYNC_ACQUIRE,    \
                            object, CALLER);                                                                 \
    }

#define UNLOCK_HOOK(type, unlock)                                                                            \
    int unlock(type *object) /* NOLINT(bugprone-macro-parentheses) */                                        \
    {                                                                                                        \
        RELEASE(object);                                                                                     \
        int error = REAL(unlock)(object);                                                                    \
        callbacks_give_way();                                                                                \
        return error;                                                                                        \
    }

LOCK_HOOKS(pthread_mutex_t, pthread_mutex_lock, pthread_mutex_trylock)
UNLOCK_HOOK(pthread_mutex_t, pthread_mutex_unlock)
LOCK_HOOKS(pthread_spinlock_t, pthread_spin_lock, pthread_spin_trylock)
UNLOCK_HOOK(pthread_spinlock_t, pthread_spin_unlock)
LOCK_HOOKS(pthread_rwlock_t, pthread_rwlock_rdlock, pthread_rwlock_tryrdlock)
LOCK_HOOKS(pthread_rwlock_t, pthread_rwlock_wrlock, pthread_rwlock_trywrlock)
UNLOCK_HOOK(pthread_rwlock_t, pthread_rwlock_unlock)

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline)
{
    callbacks_note_timed_wait();
    return noted_unless(REAL(pthread_mutex_timedlock)(mutex, deadline), SYNC_ACQUIRE, mutex, CALLER);
}

// A wait may wake for no reason, so only its mutex orders anything.
#define RETURN_AFTER_RELOCKING(mutex, wait)                                                                  \
    RELEASE(mutex);                                                                                          \
    int error = wait;                                                                                        \
    ACQUIRE(mutex);                                                                                          \
    return error

// Before glibc 2.36, dlsym gives the oldest version of these two, which has another layout.
#define REAL_CONDITION(name)                                                                                 \
    ({                                                                                                       \
        void *current_ = dlvsym(RTLD_NEXT, #name, "GLIBC_2.3.2");                                            \
        current_ != NULL ? (__typeof__(&(name)))current_ : REAL(name);                                       \
    })

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    RETURN_AFTER_RELOCKING(mutex, BLOCKING(REAL_CONDITION(pthread_cond_wait)(condition, mutex)));
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *deadline)
{
    callbacks_note_timed_wait();
    RETURN_AFTER_RELOCKING(mutex, REAL_CONDITION(pthread_cond_timedwait)(condition, mutex, deadline));
}

#if __GLIBC_PREREQ(2, 30)
int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                           const struct timespec *deadline)
{
    callbacks_note_timed_wait();
    RETURN_AFTER_RELOCKING(mutex, REAL(pthread_cond_clockwait)(condition, mutex, clock, deadline));
}
#endif

int sem_init(sem_t *semaphore, int shared, unsigned value)
{
    sync_note(SYNC_SEMAPHORE_INIT, (uintptr_t)semaphore, value, CALLER);
    return REAL(sem_init)(semaphore, shared, value);
}

int sem_post(sem_t *semaphore)
{
    sync_note(SYNC_SEMAPHORE_POST, (uintptr_t)semaphore, 0, CALLER);
    return REAL(sem_post)(semaphore);
}

int sem_wait(sem_t *semaphore)
{
    return noted_unless(BLOCKING(REAL(sem_wait)(semaphore)), SYNC_SEMAPHORE_WAIT, semaphore, CALLER);
}

int sem_trywait(sem_t *semaphore)
{
    callbacks_note_timed_wait();
    return noted_unless(REAL(sem_trywait)(semaphore), SYNC_SEMAPHORE_WAIT, semaphore, CALLER);
}

int sem_timedwait(sem_t *semaphore, const struct timespec *deadline)
{
    callbacks_note_timed_wait();
    return noted_unless(REAL(sem_timedwait)(semaphore, deadline), SYNC_SEMAPHORE_WAIT, semaphore, CALLER);
}

int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    RELEASE(barrier);
    int result = BLOCKING(REAL(pthread_barrier_wait)(barrier));
    ACQUIRE(barrier);
    // No thread goes on, and releases the next round, until all have acquired this one.
    if (host_active != NULL)
        BLOCKING(REAL(pthread_barrier_wait)(barrier));
    return result;
}

static _Thread_local struct {
    pthread_once_t *control;
    void (*routine)(void);
} pending_once;

static void run_once(void)
{
    pthread_once_t *control = pending_once.control;
    pending_once.routine();
    RELEASE(control);
}

int pthread_once(pthread_once_t *control, void (*routine)(void))
{
    if (host_active == NULL)
        return REAL(pthread_once)(control, routine);
    pending_once.control = control;
    pending_once.routine = routine;
    return noted_unless(REAL(pthread_once)(control, run_once), SYNC_ACQUIRE, control, CALLER);
}

// The guard of a C++ function's static variable.
int __cxa_guard_acquire(int64_t *guard)
{
    int must_initialize = REAL(__cxa_guard_acquire)(guard);
    ACQUIRE(guard);
    return must_initialize;
}

void __cxa_guard_release(int64_t *guard)
{
    RELEASE(guard);
    REAL(__cxa_guard_release)(guard);
}
