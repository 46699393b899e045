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

import "unsafe"

// giveBack returns freed memory to the system. glibc keeps what each thread has freed, which after the models of one job is over a gigabyte.
func giveBack() { C.trim() }

// allocate returns zeros outside Go's heap. Their pages cost nothing until they are written, and free returns them at once.
func allocate(count int) (values []float32, free func()) {
	memory := C.calloc(C.size_t(count), 4)
	if memory == nil {
		panic("out of memory")
	}
	return unsafe.Slice((*float32)(memory), count), func() { C.free(memory) }
}
