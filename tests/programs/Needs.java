import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.WeakHashMap;

/**
 * Ways in which the heap that a program needs differs from what its last run keeps reachable. The
 * arguments are a percentage of the full size, and the names of scenarios.
 */
public class Needs {
    static int percent;
    static int[] table;
    static volatile Object sink;

    static int scaled(int count) {
        return count / 100 * percent;
    }

    /** The first run builds a small table by way of a large list. */
    static void lazyTable() {
        if (table == null) {
            List<String> rows = new ArrayList<>();
            while (rows.size() < scaled(600_000)) rows.add("row number ".concat("" + rows.size()));
            table = new int[rows.size()];
            for (int index = 0; index < table.length; index++)
                table[index] = rows.get(index).hashCode();
        }
        for (int index = 0; index < scaled(400_000); index++) sink = Integer.toString(table[index]);
    }

    /** Keeps the last 40 of 100. */
    static void directBuffers() {
        ArrayDeque<ByteBuffer> kept = new ArrayDeque<>();
        for (int index = 0; index < 100; index++) {
            kept.add(ByteBuffer.allocateDirect(scaled(1 << 20)));
            if (kept.size() > 40) kept.poll();
        }
    }

    static final class Finalizable {
        final byte[] buffer = new byte[2000];

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            buffer[0] = 1;
        }
    }

    static void finalizers() {
        for (int index = 0; index < scaled(50_000); index++) new Finalizable();
    }

    /** Each key dies at once, and its value once the map has learnt of that. */
    static void weakMap() {
        Map<Object, byte[]> map = new WeakHashMap<>();
        for (int index = 0; index < scaled(100_000); index++) map.put(new Object(), new byte[1000]);
    }

    static void softCache() {
        Map<Integer, SoftReference<byte[]>> cache = new HashMap<>();
        Random random = new Random(1);
        for (int index = 0; index < scaled(60_000); index++) {
            int key = random.nextInt(scaled(15_000));
            byte[] value = cache.containsKey(key) ? cache.get(key).get() : null;
            if (value == null) cache.put(key, new SoftReference<>(value = new byte[4000]));
            value[0]++;
        }
    }

    /** A cache that takes an eighth of the heap. */
    static void sizedCache() {
        long most = Runtime.getRuntime().maxMemory() / 8 / 1100;
        Map<Integer, byte[]> cache = new LinkedHashMap<>();
        for (int index = 0; index < scaled(80_000); index++) {
            cache.put(index, new byte[1000]);
            if (cache.size() > most) cache.remove(cache.keySet().iterator().next());
        }
    }

    /** The interpreter holds the first array, which is never read again, until the method ends. */
    static int deadLocal() {
        byte[] first = new byte[scaled(20 << 20)];
        return first.length + new byte[scaled(20 << 20)].length;
    }

    /** Eight threads each build and drop lists of up to 4 MB. */
    static void workers() throws InterruptedException {
        Thread[] threads = new Thread[8];
        for (int index = 0; index < threads.length; index++) {
            threads[index] = new Thread(Needs::buildLists);
            threads[index].start();
        }
        for (Thread thread : threads) thread.join();
    }

    static void buildLists() {
        for (int round = 0; round < 4; round++) {
            List<int[]> rows = new ArrayList<>();
            while (rows.size() < scaled(4000)) rows.add(new int[250]);
            for (int[] row : rows) for (int at = 0; at < row.length; at += 4) row[at] += at * round;
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        percent = Integer.parseInt(arguments[0]);
        for (int index = 1; index < arguments.length; index++) {
            switch (arguments[index]) {
                case "lazy-table" -> lazyTable();
                case "direct-buffers" -> directBuffers();
                case "finalizers" -> finalizers();
                case "weak-map" -> weakMap();
                case "soft-cache" -> softCache();
                case "sized-cache" -> sizedCache();
                case "dead-local" -> deadLocal();
                case "workers" -> workers();
                default -> throw new IllegalArgumentException(arguments[index]);
            }
        }
    }
}
