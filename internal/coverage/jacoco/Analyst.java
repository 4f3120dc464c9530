import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.jacoco.core.analysis.*;
import org.jacoco.core.data.*;

/**
 * Turns probes into counts with JaCoCo's own analysis. It prints a record for each class under
 * its arguments and then an empty line. After that it answers each line "ID PROBES", both in
 * hexadecimal, with the record of that class. analyst.go reads the records.
 */
public class Analyst {
  private static final PrintStream out =
      new PrintStream(new BufferedOutputStream(System.out), false, StandardCharsets.UTF_8);
  private static final Map<Long, byte[]> code = new HashMap<>();
  private static final Map<Long, String> names = new HashMap<>();
  private static byte[] current;

  public static void main(String[] paths) throws IOException {
    index(paths);
    out.println();
    out.flush();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = in.readLine()) != null; out.flush()) {
      String[] parts = line.split(" ");
      long id = Long.parseUnsignedLong(parts[0], 16);
      ExecutionDataStore store = new ExecutionDataStore();
      store.put(new ExecutionData(id, names.get(id), probes(parts[1])));
      new Analyzer(store, Analyst::print).analyzeClass(code.get(id), names.get(id));
    }
  }

  private static void index(String[] paths) throws IOException {
    // Of two classes with one name, the first hides the other, as on a class path.
    Set<String> seen = new HashSet<>();
    ICoverageVisitor keep = c -> {
      if (c.getInstructionCounter().getTotalCount() > 0 && seen.add(c.getName())) {
        code.put(c.getId(), current);
        names.put(c.getId(), c.getName());
        print(c);
      }
    };
    Analyzer analyzer = new Analyzer(new ExecutionDataStore(), keep) {
      @Override
      public void analyzeClass(byte[] bytes, String location) throws IOException {
        // A packed app carries its libraries, and copies of classes for other versions of Java.
        if (!location.contains("-INF/lib/") && !location.contains("META-INF/versions/")) {
          current = bytes;
          super.analyzeClass(bytes, location);
        }
      }
    };
    for (String path : paths) {
      analyzer.analyzeAll(new File(path));
    }
  }

  private static boolean[] probes(String hex) {
    boolean[] probes = new boolean[hex.length() * 4];
    for (int i = 0; i < probes.length; i++) {
      probes[i] = (Integer.parseInt(hex, i / 8 * 2, i / 8 * 2 + 2, 16) >> i % 8 & 1) == 1;
    }
    return probes;
  }

  private static void print(IClassCoverage c) {
    String file = c.getSourceFileName() == null ? c.getName() + ".java"
        : (c.getPackageName().isEmpty() ? "" : c.getPackageName() + "/") + c.getSourceFileName();
    StringBuilder record = new StringBuilder(Long.toHexString(c.getId()));
    for (String text : List.of(c.getName(), file)) {
      record.append('\t').append(text.replaceAll("\\p{Cntrl}", " "));
    }
    record.append('\t');
    append(record, 0, c.getInstructionCounter(), c.getBranchCounter());
    for (int n = c.getFirstLine(); n > 0 && n <= c.getLastLine(); n++) {
      ILine line = c.getLine(n);
      if (line.getStatus() != ICounter.EMPTY) {
        append(record, n, line.getInstructionCounter(), line.getBranchCounter());
      }
    }
    out.println(record);
  }

  private static void append(StringBuilder record, int line, ICounter... counters) {
    record.append(line).append(' ');
    for (ICounter counter : counters) {
      record.append(counter.getCoveredCount()).append(' ').append(counter.getTotalCount()).append(' ');
    }
  }
}
