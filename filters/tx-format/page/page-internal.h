/* The parts of a page that show held records. Each writes to out_buf. */
#ifndef PAGE_H
#define PAGE_H

#include "text/sheet.h"

/* The files of assets/, which the Makefile turns into C. */
extern const unsigned char page_style[], page_script[];

void page_put_table(struct sheet *sheet, struct rec *in);
void page_put_notes(struct sheet *sheet, struct rec *in);
void page_put_findings(struct sheet *sheet, struct rec *in);
void page_put_figures(struct sheet *sheet, struct rec *in);
void page_put_shares(struct sheet *sheet, struct rec *in);
void page_put_cards(struct sheet *sheet, struct rec *in);
void page_put_places(struct sheet *sheet, struct rec *in);

#endif
