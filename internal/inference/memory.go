package inference

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
static void trim(void) { malloc_trim(0); }
#else
static void trim(void) {}
#endif
*/
import "C"

// giveBack returns freed memory to the system. glibc keeps what each thread has freed, which after the models of one job is over a gigabyte.
func giveBack() { C.trim() }
