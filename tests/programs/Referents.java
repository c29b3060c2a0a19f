import java.lang.ref.WeakReference;

/**
 * One full collection of the same objects, whatever the argument. That says what the weak
 * references refer to: none, objects that are marked early or late, or dead ones.
 */
public class Referents {
    static final int COUNT = 8000; // too few for the recorder to collect of its own accord
    static final Object[][] pairs = new Object[COUNT][];

    public static void main(String[] arguments) {
        String kind = arguments[0];
        for (int index = 0; index < COUNT; index++) {
            Object first = new Object(), last = new Object(), dead = new Object();
            Object referent =
                    kind.equals("early") ? last : kind.equals("late") ? first : kind.equals("dead") ? dead : null;
            // The collector's stack has it come to the last element first.
            pairs[index] = new Object[] {new Object[] {first}, new WeakReference<>(referent), last};
        }
        System.gc();
    }
}
