import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import org.apache.batik.transcoder.TranscoderInput;
import org.apache.batik.transcoder.TranscoderOutput;
import org.apache.batik.transcoder.image.PNGTranscoder;

/** Draws an SVG file as a PNG file with Batik, whose own main ends the VM. */
public final class BatikDriver {
    public static void main(String[] arguments) throws Exception {
        TranscoderInput svg = new TranscoderInput(new File(arguments[0]).toURI().toString());
        try (OutputStream png = new BufferedOutputStream(new FileOutputStream(arguments[1]))) {
            new PNGTranscoder().transcode(svg, new TranscoderOutput(png));
        }
    }
}
