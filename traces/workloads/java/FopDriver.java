import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.sax.SAXResult;
import javax.xml.transform.stream.StreamSource;
import org.apache.fop.apps.Fop;
import org.apache.fop.apps.FopFactory;

/** Typesets an XSL-FO file as a PDF file with FOP, whose own main ends the VM. */
public final class FopDriver {
    public static void main(String[] arguments) throws Exception {
        // FOP would log a line for every page.
        Logger.getLogger("").setLevel(Level.WARNING);
        File document = new File(arguments[0]);
        try (OutputStream pdf = new BufferedOutputStream(new FileOutputStream(arguments[1]))) {
            Fop fop = FopFactory.newInstance(document.toURI()).newFop("application/pdf", pdf);
            TransformerFactory.newInstance()
                    .newTransformer()
                    .transform(new StreamSource(document), new SAXResult(fop.getDefaultHandler()));
        }
    }
}
