// Package proving holds the tests that run the built command among real servers: the fault suite,
// other people's clients, and the benchmarks. They have the build tag proving, and the
// Makefile's targets test-platform, chaos, scale and bench run them.
package proving
