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
func allocate[T int8 | uint16 | float32](count int) (values []T, free func()) {
	memory := C.calloc(C.size_t(count), C.size_t(unsafe.Sizeof(T(0))))
	if memory == nil {
		panic("out of memory")
	}
	return unsafe.Slice((*T)(memory), count), func() { C.free(memory) }
}
