import java.nio.file.Path;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;

/** Prints a line for each event of a recording that has a stack, as the JDK's own parser reads it. */
public class Expected {
    static long amount(RecordedEvent event) {
        for (String field : List.of("weight", "tlabSize", "allocationSize"))
            if (event.hasField(field))
                return event.getLong(field);
        return event.getDuration().toNanos();
    }

    static String className(RecordedEvent event) {
        for (String field : List.of("objectClass", "monitorClass", "parkedClass"))
            if (event.hasField(field) && event.getClass(field) != null)
                return event.getClass(field).getName();
        return "";
    }

    public static void main(String[] args) throws Exception {
        for (RecordedEvent event : RecordingFile.readAllEvents(Path.of(args[0]))) {
            if (event.getStackTrace() == null || event.getStackTrace().getFrames().isEmpty())
                continue;
            RecordedFrame leaf = event.getStackTrace().getFrames().get(0);
            String thread = event.hasField("sampledThread") ? "sampledThread" : "eventThread";
            System.out.println(String.join("\t", event.getEventType().getName(),
                event.getThread(thread).getJavaName(), "" + amount(event), className(event),
                leaf.getMethod().getType().getName() + "." + leaf.getMethod().getName(),
                "" + leaf.getLineNumber(), "" + event.getStackTrace().isTruncated()));
        }
    }
}
