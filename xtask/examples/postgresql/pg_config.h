/* The host's configuration, with what `configure` would find on the row's machine. */

#include "host_config.h"

#undef SIZEOF_LONG
#undef SIZEOF_SIZE_T
#undef SIZEOF_VOID_P
#undef ALIGNOF_LONG
#define SIZEOF_LONG __SIZEOF_LONG__
#define SIZEOF_SIZE_T __SIZEOF_SIZE_T__
#define SIZEOF_VOID_P __SIZEOF_POINTER__
#define ALIGNOF_LONG __SIZEOF_LONG__

#if __SIZEOF_LONG__ == 4
#undef HAVE_LONG_INT_64
#undef INT64_MODIFIER
#undef PG_INT64_TYPE
#undef PG_INT128_TYPE
#define HAVE_LONG_LONG_INT_64 1
#define INT64_MODIFIER "ll"
#define PG_INT64_TYPE long long int
#endif

#undef WORDS_BIGENDIAN
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define WORDS_BIGENDIAN 1
#endif

#ifndef __GCC_HAVE_SYNC_COMPARE_AND_SWAP_8
#undef HAVE_GCC__ATOMIC_INT64_CAS
#undef HAVE_GCC__SYNC_INT64_CAS
#endif

#ifndef __x86_64__
#undef HAVE_X86_64_POPCNTQ
#endif

#ifdef __powerpc__
#define HAVE_I_CONSTRAINT__BUILTIN_CONSTANT_P 1
#define HAVE_PPC_LWARX_MUTEX_HINT 1
#endif
