/** Drops an array that it has waited on. The VM retires the array's lock some time later. */
public class Locked {
    static Object sink;

    static void waitOnArray() throws InterruptedException {
        Object array = new byte[1_000_001];
        synchronized (array) {
            array.wait(1);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        waitOnArray();
        for (int round = 0; round < 10; round++) {
            sink = new byte[1_000_000];
            Thread.sleep(50);
        }
    }
}
