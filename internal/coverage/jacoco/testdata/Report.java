import java.io.File;
import org.jacoco.core.analysis.*;
import org.jacoco.core.tools.ExecFileLoader;

/** Prints the totals of JaCoCo's report for a file of execution data and a folder of classes. */
public class Report {
  public static void main(String[] args) throws Exception {
    ExecFileLoader loader = new ExecFileLoader();
    loader.load(new File(args[0]));
    CoverageBuilder builder = new CoverageBuilder();
    new Analyzer(loader.getExecutionDataStore(), builder).analyzeAll(new File(args[1]));
    IBundleCoverage all = builder.getBundle("all");
    for (ICounter c : new ICounter[] {all.getInstructionCounter(), all.getBranchCounter()}) {
      System.out.println(c.getCoveredCount() + " " + c.getTotalCount());
    }
  }
}
