/* One function around each operation, for lock-matrix to read.
 * Include your own header, and call your own lock from these. */

#include <stdbool.h>

bool try_take(int *lock)
{
    return __atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE) == 0;
}

void take(int *lock)
{
    while (!try_take(lock))
        while (__atomic_load_n(lock, __ATOMIC_RELAXED))
            ;
}

void give(int *lock)
{
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
}
