import java.util.SplittableRandom;

/** Allocates so many gigabytes of messages, of which a table keeps about 130 MB at any time. */
public class Churn {
    record Message(long number, long[] body) {}

    public static void main(String[] arguments) {
        Message[] table = new Message[1 << 17];
        Message[] recent = new Message[64];
        SplittableRandom random = new SplittableRandom(1);
        long left = Long.parseLong(arguments[0]) << 30, sum = 0;
        for (long number = 0; left > 0; number++) {
            long[] body = new long[16 + random.nextInt(214)];
            body[0] = number;
            Message[] home = number % 32 == 0 ? table : recent;
            int index = random.nextInt(home.length);
            if (home[index] != null) sum += home[index].body[0];
            home[index] = new Message(number, body);
            left -= 16 + 8 * body.length + 24;
        }
        System.out.println(sum);
    }
}
