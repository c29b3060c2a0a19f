/** Runs until it is stopped. */
public class Waits {
    static byte[] kept;

    public static void main(String[] arguments) throws InterruptedException {
        kept = new byte[1 << 20];
        System.out.println("ready");
        Thread.sleep(Long.MAX_VALUE);
    }
}
