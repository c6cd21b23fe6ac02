// ReadOnly tells a captured step that nothing is written through an argument's pointers, so that kernels may overlap.
#pragma once

template <class Argument>
using ReadOnly = const Argument;
