import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Keeps its input and environment, runs a child and many threads, and dies of an exception. */
public class Ordinary {
    static final List<Object> kept = new ArrayList<>();

    static void meet(CountDownLatch all) {
        all.countDown();
        try {
            all.await();
        } catch (InterruptedException interruption) {
            throw new AssertionError(interruption);
        }
    }

    public static void main(String[] arguments) throws Exception {
        String input = new String(System.in.readAllBytes());
        kept.addAll(List.of(input, arguments, System.getenv()));
        new ProcessBuilder("echo", input).inheritIO().start().waitFor();
        CountDownLatch all = new CountDownLatch(100);
        for (int index = 0; index < 100; index++) new Thread(() -> meet(all)).start();
        throw new IllegalStateException(arguments[0]);
    }
}
