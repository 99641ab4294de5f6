// The op table, for a program that compiles against a checkout. The build and an installation have a copy without the
// ops' formulas in this file's place.
#include "../../optable/Table.inc"
