/* All that this has in PostgreSQL is in the other file too. */
#include "pg_config.h"
