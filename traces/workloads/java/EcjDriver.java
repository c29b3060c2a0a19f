import java.io.PrintWriter;
import org.eclipse.jdt.core.compiler.batch.BatchCompiler;

/** Runs the Eclipse compiler, whose own main ends the VM. */
public final class EcjDriver {
    public static void main(String[] arguments) {
        PrintWriter messages = new PrintWriter(System.err);
        if (!BatchCompiler.compile(arguments, messages, messages, null)) {
            throw new IllegalStateException("ecj reported errors");
        }
    }
}
