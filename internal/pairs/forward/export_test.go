package forward

var KeepDistilled = (*Service).keepDistilled
