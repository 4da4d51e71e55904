/* The frame of an HTML page: its style, and the script that sorts its tables. */
#ifndef HTML_PAGE_H
#define HTML_PAGE_H

void html_begin(const char *title);
void html_end(void);

#endif
