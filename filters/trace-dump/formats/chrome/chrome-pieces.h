/* Events that jobs parse ahead, in pieces of the file. */
#ifndef CHROME_PIECES_H
#define CHROME_PIECES_H

#include "formats/chrome/chrome.h"

/* Takes the parsed events that follow each other from where the input stands; false if none do. */
bool chrome_take_parsed(struct chrome *chrome);

#endif
