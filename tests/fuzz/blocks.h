/* mem.h for fuzzing: commands leave their memory to exit(), and here there is none. */
#ifndef BLOCKS_H
#define BLOCKS_H

/* Frees whatever was allocated through mem.h and not freed. */
void blocks_free_all(void);

#endif
