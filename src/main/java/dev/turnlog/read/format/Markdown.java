package dev.turnlog.read.format;

import java.util.List;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.DefaultUrlSanitizer;
import org.commonmark.renderer.html.HtmlRenderer;

/** Markdown as inert HTML: raw HTML stays text, links lead only to the web or mail, and no image is fetched. */
public final class Markdown {
    /** Longer texts are logs and not prose, and are shown as they are. */
    public static final int RENDERED_CHARS = 64 << 10;

    private static final Parser PARSER =
            Parser.builder().extensions(List.of(TablesExtension.create())).build();
    private static final HtmlRenderer RENDERER = HtmlRenderer.builder()
            .extensions(List.of(TablesExtension.create()))
            .escapeHtml(true)
            .sanitizeUrls(true)
            .urlSanitizer(new DefaultUrlSanitizer(List.of("http", "https", "mailto")))
            .softbreak("<br>\n")
            .attributeProviderFactory(context -> (node, tag, attributes) -> {
                if (node instanceof Link) {
                    // A path in an answer means a file of the agent's, and nothing on this server.
                    attributes.computeIfPresent(
                            "href", (name, href) -> href.matches("(?is)(https?|mailto):.*") ? href : null);
                    attributes.put("rel", "noopener noreferrer nofollow");
                    attributes.put("target", "_blank");
                }
            })
            .build();

    private Markdown() {}

    public static String toHtml(String text) {
        try {
            return text.length() > RENDERED_CHARS ? plain(text) : RENDERER.render(withoutImages(PARSER.parse(text)));
        } catch (StackOverflowError nestedThousandsDeep) {
            return plain(text);
        }
    }

    static String plain(String text) {
        return "<pre>" + escape(text) + "</pre>";
    }

    static String escape(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;");
    }

    private static Node withoutImages(Node document) {
        document.accept(new AbstractVisitor() {
            @Override
            public void visit(org.commonmark.node.Image image) {
                visitChildren(image);
                var link = new Link(image.getDestination(), image.getTitle());
                link.appendChild(new org.commonmark.node.Text("image: "));
                while (image.getFirstChild() != null) {
                    link.appendChild(image.getFirstChild());
                }
                image.insertBefore(link);
                image.unlink();
            }
        });
        return document;
    }
}
