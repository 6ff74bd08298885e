import java.io.*;
import java.lang.management.ManagementFactory;
import weka.classifiers.trees.M5P;
import weka.core.*;

/** Fits M5P to each set on standard input, and writes the processor time it took and its predictions. */
public class Driver {
    public static void main(String[] arguments) throws Exception {
        DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(System.out));
        for (int sets = (int) in.readDouble(); sets > 0; sets--) {
            Instances training = readTable(in), queries = readTable(in);
            double[] predictions = new double[queries.numInstances()];
            long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            M5P tree = new M5P();
            tree.buildClassifier(training);
            for (int i = 0; i < predictions.length; i++) predictions[i] = tree.classifyInstance(queries.instance(i));
            out.writeDouble((ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e9);
            for (double prediction : predictions) out.writeDouble(prediction);
        }
        out.flush();
    }

    /** The numbers of rows and columns, then the rows. The last column is the target, and NaN is missing. */
    static Instances readTable(DataInputStream in) throws IOException {
        int rows = (int) in.readDouble(), columns = (int) in.readDouble();
        FastVector attributes = new FastVector();
        for (int j = 0; j < columns; j++) attributes.addElement(new Attribute("x" + j));
        Instances table = new Instances("table", attributes, rows);
        table.setClassIndex(columns - 1);
        for (int i = 0; i < rows; i++) {
            double[] values = new double[columns];
            for (int j = 0; j < columns; j++) values[j] = in.readDouble();
            table.add(new Instance(1, values));
        }
        return table;
    }
}
