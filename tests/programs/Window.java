/** Keeps the last few of its arrays, so that some die young and some after promotion. */
public final class Window {
    private static final int KEPT = 12_000;

    public static void main(String[] arguments) {
        long[][] window = new long[KEPT][];
        long[][] recent = new long[16][];
        for (int index = 0; index < 200_000; index++) {
            long[] array = new long[20 + index % 30];
            if (index % 4 == 0) {
                window[index / 4 % KEPT] = array;
            } else {
                recent[index % recent.length] = array;
            }
        }
    }
}
