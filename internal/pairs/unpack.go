package pairs

import (
	"cmp"
	"context"

	"github.com/idiolect/idiolect/internal/model/portable"
	"github.com/idiolect/idiolect/schemas"
)

// ImportModel has an exported folder serve a style, with its corrections.
func (svc *Service) ImportModel(ctx context.Context, style, folder string) (portable.Packing, schemas.Checkpoint, error) {
	p, err := portable.ReadPacking(folder)
	if err != nil {
		return p, schemas.Checkpoint{}, err
	}
	served, err := svc.Catalog.Unpack(ctx, p, folder, style)
	if err == nil {
		_, err = svc.Styles.Change(ctx, style, func(s *schemas.Style) error {
			s.Language = cmp.Or(s.Language, p.Language)
			return nil
		})
	}
	for i := range p.Corrections {
		p.Corrections[i].Style = style
	}
	if err == nil {
		err = svc.Correct(ctx, p.Corrections...)
	}
	return p, served, err
}
