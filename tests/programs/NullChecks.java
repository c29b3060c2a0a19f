/** Compiled code checks these references for null with a load whose value it discards. */
public class NullChecks {
    int field;

    final int twice(int value) {
        return value * 2 + 1;
    }

    static int call(NullChecks object, int value) {
        return object.twice(value) + value;
    }

    static int touch(NullChecks object, int value) {
        int unused = object.field;
        return (value + 7) ^ 3;
    }

    public static void main(String[] arguments) {
        NullChecks object = new NullChecks();
        int caught = 0;
        for (int turn = 1; turn <= 100_000; turn++) {
            NullChecks maybe = turn % 5000 == 0 ? null : object;
            try {
                call(maybe, turn);
            } catch (NullPointerException expected) {
                caught++;
            }
            try {
                touch(maybe, turn);
            } catch (NullPointerException expected) {
                caught++;
            }
        }
        System.out.println(caught);
    }
}
