/** Keeps so many megabytes, and makes garbage. The work is in a thread, whose error main survives. */
public class Hoard {
    static byte[][] kept;
    static volatile byte[] garbage;

    public static void main(String[] arguments) throws InterruptedException {
        Thread worker = new Thread(() -> {
            kept = new byte[16 * Integer.parseInt(arguments[0])][];
            for (int index = 0; index < kept.length; index++) {
                kept[index] = new byte[1 << 16];
                garbage = new byte[1 << 17];
            }
        });
        worker.start();
        worker.join();
    }
}
