package inference

import "testing"

func TestABatchGuessesAsFarAsThatPays(t *testing.T) {
	for _, c := range []struct {
		luck             luck
		most, rows, want int
	}{
		{luck{}, 3, 1, 3}, {luck{}, 1, 1, 1}, {luck{}, 0, 1, 0}, {luck{}, 3, 64, 0},
		{luck{60, 100}, 3, 10, 1}, {luck{60, 100}, 3, 30, 0}, {luck{99, 100}, 3, 30, 3}, {luck{0, 100}, 3, 1, 0},
	} {
		if got := c.luck.worth(c.most, c.rows); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
