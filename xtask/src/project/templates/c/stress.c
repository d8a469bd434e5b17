/* Runs on each row's CPU, under QEMU. That finds wrong logic and illegal instructions.
 * A missing barrier is for the `model` stage to find. */

#include <assert.h>
#include <pthread.h>

enum { THREADS = 2, ROUNDS = 10000 };

void take(int *lock);
void give(int *lock);

static int lock, count;

static void *work(void *unused)
{
    for (int round = 0; round < ROUNDS; round++) {
        take(&lock);
        count++;
        give(&lock);
    }
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], 0, work, 0))
            return 1;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], 0);
    assert(count == THREADS * ROUNDS);
}
