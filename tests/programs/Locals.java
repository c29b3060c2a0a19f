import java.lang.ref.Reference;

/** Most of the live heap is held only by locals, and is never dereferenced after it is built. */
public class Locals {
    static Object sink;

    static Object[] build(int arrays) {
        Object[] holder = new Object[arrays];
        for (int index = 0; index < arrays; index++) holder[index] = new byte[20_000];
        return holder;
    }

    static void churn(int arrays) {
        for (int index = 0; index < arrays; index++) sink = new byte[200];
    }

    /** Called often enough to be compiled, so that its local lives in a compiled frame. */
    static void holdBriefly() {
        Object held = new byte[100_000];
        churn(500);
        Reference.reachabilityFence(held);
    }

    static int holdThenCompare(int depth) {
        Object[] held = build(50);
        churn(10_000);
        int count = depth > 0 ? holdThenCompare(depth - 1) : 0;
        churn(10_000);
        return held == sink ? count : count + 1;
    }

    /** Each round's array is still in the frame while the next is built, but the VM lets it go. */
    static void buildInRounds() {
        for (int round = 0; round < 6; round++) {
            Object[] held = build(150);
            switch (round) {
                case 0, 1, 2 -> churn(held.length);
                default -> churn(1);
            }
        }
    }

    /** This frame waits, below a call by way of the VM, while another thread allocates. */
    static void holdWhileWaiting() throws Exception {
        Object[] held = build(200);
        Thread worker = new Thread() {
            @Override
            public void run() {
                churn(100_000);
            }
        };
        worker.start();
        Thread.class.getMethod("join").invoke(worker);
    }

    public static void main(String[] arguments) throws Exception {
        holdWhileWaiting();
        buildInRounds();
        System.out.println(holdThenCompare(5));
        Object[] held = build(400);
        for (int round = 0; round < 100; round++) holdBriefly();
        // No fence: main is interpreted, and so its frame holds `held` to the end.
    }
}
