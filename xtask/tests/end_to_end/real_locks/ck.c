/* Concurrency Kit's locks, which are all inline, as functions that `audit` can name. */

/* Debian configures the headers for the host. This is what `configure` chooses for each row. */
#include <ck_md.h>
#undef CK_MD_TSO
#undef CK_MD_RMO
#ifdef __x86_64__
#define CK_MD_TSO
#else
#define CK_MD_RMO
#endif
#ifdef __powerpc64__
#define __ppc64__ 1
#endif

#include <ck_rwlock.h>
#include <ck_spinlock.h>

void ticket_lock(ck_spinlock_ticket_t *lock) { ck_spinlock_ticket_lock(lock); }
void ticket_unlock(ck_spinlock_ticket_t *lock) { ck_spinlock_ticket_unlock(lock); }
#ifdef CK_F_SPINLOCK_TICKET_TRYLOCK
bool ticket_try_lock(ck_spinlock_ticket_t *lock) { return ck_spinlock_ticket_trylock(lock); }
#endif

void dec_init(ck_spinlock_dec_t *lock) { ck_spinlock_dec_init(lock); }
void dec_lock(ck_spinlock_dec_t *lock) { ck_spinlock_dec_lock(lock); }
bool dec_try_lock(ck_spinlock_dec_t *lock) { return ck_spinlock_dec_trylock(lock); }
void dec_unlock(ck_spinlock_dec_t *lock) { ck_spinlock_dec_unlock(lock); }

typedef ck_spinlock_mcs_context_t mcs_node;

void mcs_lock(ck_spinlock_mcs_t *lock, mcs_node *node) { ck_spinlock_mcs_lock(lock, node); }
bool mcs_try_lock(ck_spinlock_mcs_t *lock, mcs_node *node) { return ck_spinlock_mcs_trylock(lock, node); }
void mcs_unlock(ck_spinlock_mcs_t *lock, mcs_node *node) { ck_spinlock_mcs_unlock(lock, node); }

/* Each release swaps the thread's entry for its predecessor's. So the lock and each node are a
 * pointer to an entry, and the one entry that they bring along. */
struct clh {
    ck_spinlock_clh_t *entry, first;
};

void clh_init(struct clh *lock) { ck_spinlock_clh_init(&lock->entry, &lock->first); }
void clh_init_node(struct clh *lock, struct clh *node) { node->entry = &node->first; }
void clh_lock(struct clh *lock, struct clh *node) { ck_spinlock_clh_lock(&lock->entry, node->entry); }
void clh_unlock(struct clh *lock, struct clh *node) { ck_spinlock_clh_unlock(&node->entry); }

void rwlock_lock(ck_rwlock_t *lock) { ck_rwlock_write_lock(lock); }
bool rwlock_try_lock(ck_rwlock_t *lock) { return ck_rwlock_write_trylock(lock); }
void rwlock_unlock(ck_rwlock_t *lock) { ck_rwlock_write_unlock(lock); }
void rwlock_read_lock(ck_rwlock_t *lock) { ck_rwlock_read_lock(lock); }
void rwlock_read_unlock(ck_rwlock_t *lock) { ck_rwlock_read_unlock(lock); }
