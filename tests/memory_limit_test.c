/* Prints the limit that a sweep would find if the given folder were the root of the file system. */
#include "sim/sweep/memory_limit.h"

#include <stdio.h>

int main(int count, char **arguments)
{
    return count != 2 || printf("%lu\n", memory_limit(arguments[1])) < 0;
}
