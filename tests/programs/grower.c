/* Grows an array by one pointer at a time, and rewrites its own pointer to it only if it moves. */
#include <stdlib.h>

void **volatile array;

int main(void)
{
    for (size_t count = 0; count < 5000; count++) {
        void **grown = realloc(array, (count + 1) * sizeof *grown);
        if (!grown)
            return EXIT_FAILURE;
        if (grown != array)
            array = grown;
        array[count] = malloc(16);
    }
    return EXIT_SUCCESS;
}
