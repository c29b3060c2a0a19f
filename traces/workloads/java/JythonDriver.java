import org.python.core.Py;
import org.python.util.PythonInterpreter;

/** Runs a script in a fresh namespace with Jython, whose own main ends the VM. */
public final class JythonDriver {
    public static void main(String[] arguments) {
        // Closing the interpreter would close the standard output that later runs share.
        new PythonInterpreter().execfile(arguments[0]);
        Py.getSystemState().stdout.invoke("flush");
    }
}
