import java.lang.reflect.Method;
import java.util.Arrays;

/** Runs MAINCLASS ARGS several times, printing each run's allocation and time on stderr. */
public final class Measure {
    private static final int RUNS = 5;

    /** Epsilon frees nothing, so the heap in use counts every thread's allocation. */
    private static long allocatedBytes() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        Method main = Class.forName(arguments[0]).getMethod("main", String[].class);
        for (int run = 1; run <= RUNS; run++) {
            Object mainArguments = Arrays.copyOfRange(arguments, 1, arguments.length);
            long bytes = allocatedBytes();
            long start = System.nanoTime();
            main.invoke(null, mainArguments);
            double seconds = (System.nanoTime() - start) / 1e9;
            double megabytes = (allocatedBytes() - bytes) / 1e6;
            System.err.printf("run %d: %.1f MB in %.2f s%n", run, megabytes, seconds);
        }
    }
}
