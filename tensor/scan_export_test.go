package tensor

// SliceWork lets a test cut a short Scan as a very long one is.
var SliceWork = &sliceWork
