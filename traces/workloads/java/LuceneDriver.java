import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.QueryBuilder;

/** Indexes a file of "title TAB body" lines, then prints the best titles for a file of queries. */
public final class LuceneDriver {
    public static void main(String[] arguments) throws IOException {
        try (Directory index = new ByteBuffersDirectory();
                Analyzer analyzer = new StandardAnalyzer()) {
            write(index, analyzer, Path.of(arguments[0]));
            search(index, analyzer, Path.of(arguments[1]));
        }
    }

    private static void write(Directory index, Analyzer analyzer, Path file) throws IOException {
        // Merges in the background would make the work depend on timing.
        IndexWriterConfig settings =
                new IndexWriterConfig(analyzer).setMergeScheduler(new SerialMergeScheduler());
        try (IndexWriter writer = new IndexWriter(index, settings);
                BufferedReader articles = Files.newBufferedReader(file)) {
            for (String line = articles.readLine(); line != null; line = articles.readLine()) {
                String[] parts = line.split("\t");
                Document article = new Document();
                article.add(new TextField("title", parts[0], Field.Store.YES));
                article.add(new TextField("body", parts[1], Field.Store.NO));
                writer.addDocument(article);
            }
        }
    }

    private static void search(Directory index, Analyzer analyzer, Path file) throws IOException {
        try (DirectoryReader reader = DirectoryReader.open(index)) {
            IndexSearcher searcher = new IndexSearcher(reader);
            QueryBuilder builder = new QueryBuilder(analyzer);
            for (String query : Files.readAllLines(file)) {
                for (ScoreDoc hit :
                        searcher.search(builder.createBooleanQuery("body", query), 3).scoreDocs) {
                    System.out.println(searcher.doc(hit.doc).get("title"));
                }
            }
        }
    }
}
