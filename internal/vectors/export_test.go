package vectors

var Lacking = Space.lacking
