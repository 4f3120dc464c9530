import java.awt.*;
import java.awt.event.*;
import java.io.*;
import java.net.Socket;
import java.nio.file.*;
import javax.swing.*;
import javax.swing.table.DefaultTableModel;

/**
 * A Swing app for tests. Its first argument is a mode:
 * "controls" has one of each control, and says in its status line what was done;
 * "contract" is the app of package drivertest; "faults" has planted faults; "login" asks for ann and open-sesame-42 first;
 * "reach" shows which of its further arguments (read:PATH, write:PATH, dial:HOST:PORT) work.
 */
public class Pantry {
  static JFrame frame;
  static final JLabel status = new JLabel("ready");
  static int jars;

  public static void main(String[] args) {
    SwingUtilities.invokeLater(() -> {
      if (args[0].equals("login")) {
        logIn();
      }
      frame = new JFrame("Pantry");
      frame.setDefaultCloseOperation(JFrame.EXIT_ON_CLOSE);
      frame.add(switch (args[0]) {
        case "faults" -> faults();
        case "contract" -> contract();
        case "reach" -> reach(args);
        default -> controls();
      });
      frame.add(status, BorderLayout.SOUTH);
      frame.setBounds(60, 40, 640, 420);
      frame.setVisible(true);
    });
  }

  static void logIn() {
    JTextField user = new JTextField();
    JPasswordField password = new JPasswordField();
    Object[] fields = {"User", user, "Password", password};
    while (JOptionPane.showConfirmDialog(null, fields, "Log in", JOptionPane.OK_CANCEL_OPTION) == JOptionPane.OK_OPTION) {
      if (user.getText().equals("ann") && new String(password.getPassword()).equals("open-sesame-42")) {
        System.err.println("logged in with " + new String(password.getPassword()));
        status.setText("welcome, open-sesame-42");
        return;
      }
      JOptionPane.showMessageDialog(null, "Wrong password");
    }
    System.exit(0);
  }

  static <T extends AbstractButton> T on(T button, Runnable action) {
    button.addActionListener(e -> action.run());
    return button;
  }

  static JButton button(String label, Runnable action) {
    return on(new JButton(label), action);
  }

  static JMenuItem item(String label) {
    return on(new JMenuItem(label), () -> status.setText("chose " + label));
  }

  static JPanel panel(LayoutManager layout, Component... parts) {
    JPanel panel = new JPanel(layout);
    for (Component part : parts) {
      panel.add(part);
    }
    return panel;
  }

  static JComponent contract() {
    CardLayout cards = new CardLayout();
    JPanel screens = new JPanel(cards);
    JTextField name = new JTextField(12);
    JButton locked = new JButton("Locked");
    locked.setEnabled(false);
    screens.add(panel(new FlowLayout(), new JLabel("Name"), name, new JCheckBox("Agree"),
        button("Greet", () -> status.setText("Hello, " + name.getText())), locked, button("Next", () -> cards.next(screens)),
        button("Fail", () -> { throw new IllegalStateException("planted"); })));
    screens.add(panel(new FlowLayout(), button("Previous", () -> cards.first(screens))));
    return screens;
  }

  static JComponent faults() {
    JMenu tools = new JMenu("Tools");
    tools.add(on(new JMenuItem("Compact"), () -> Runtime.getRuntime().halt(3)));
    tools.add(on(new JMenuItem("Quit"), () -> System.exit(0)));
    frame.setJMenuBar(new JMenuBar());
    frame.getJMenuBar().add(tools);
    return panel(new FlowLayout(),
        button("Stock a jar", () -> status.setText(++jars + " in stock")),
        button("Dust the shelf", () -> status.setText("dusted")),
        button("Weigh", () -> status.setText(jars == 0 ? "nothing to weigh" : (new int[0])[jars] + " g")),
        button("Label", () -> JOptionPane.showMessageDialog(frame, "An unexpected failure occurred", "Error", JOptionPane.ERROR_MESSAGE)));
  }

  static JComponent reach(String[] args) {
    JPanel results = panel(new GridLayout(0, 1), new JButton("Done"));
    for (int i = 1; i < args.length; i++) {
      String[] what = args[i].split(":");
      boolean works = true;
      try {
        switch (what[0]) {
          case "read" -> Files.size(Path.of(what[1]));
          case "write" -> Files.writeString(Path.of(what[1]), "written");
          default -> {
            try (Socket server = new Socket(what[1], Integer.parseInt(what[2]))) {
              works = server.getInputStream().read() == '!';
            }
          }
        }
      } catch (IOException refused) {
        works = false;
      }
      results.add(new JLabel(i + " " + works));
    }
    return results;
  }

  static JComponent controls() {
    JMenu file = new JMenu("File"), more = new JMenu("More"), tall = new JMenu("Tall");
    more.add(item("Deep"));
    file.add(item("Plain"));
    file.add(more);
    file.add(on(new JMenuItem("Quit"), () -> System.exit(0)));
    for (int i = 1; i <= 25; i++) {
      tall.add(item("Entry " + i));
    }
    frame.setJMenuBar(new JMenuBar());
    frame.getJMenuBar().add(file);
    frame.getJMenuBar().add(tall);
    JTabbedPane tabs = new JTabbedPane();
    tabs.add("Fields", fields());
    tabs.add("Rows", rows());
    tabs.add("Windows", windows());
    tabs.add("Drawing", drawing());
    return tabs;
  }

  static JComponent fields() {
    JTextField name = new JTextField("old");
    JSpinner amount = new JSpinner(new SpinnerNumberModel(1, 1, 9, 1));
    JComboBox<String> shelf = new JComboBox<>();
    for (char c = 'A'; c <= 'T'; c++) {
      shelf.addItem("Shelf " + c);
    }
    JSlider warmth = new JSlider(0, 30, 10);
    JCheckBox sealed = new JCheckBox("Sealed");
    JButton off = new JButton("Off");
    off.setEnabled(false);
    JButton save = button("Save", () -> status.setText(
        "saved " + name.getText() + "|" + amount.getValue() + "|" + shelf.getSelectedItem() + "|" + warmth.getValue() + "|" + sealed.isSelected()));
    return panel(new GridLayout(0, 2, 8, 30), new JLabel("Name:"), name, new JLabel("Amount:"), amount, new JLabel("Shelf:"), shelf,
        new JLabel("Warmth:"), warmth, sealed, off, save);
  }

  static JComponent rows() {
    JList<String> list = new JList<>(new String[] {"Oats", "Rice", "Beans"});
    list.addMouseListener(new MouseAdapter() {
      @Override
      public void mouseClicked(MouseEvent e) {
        status.setText(e.getClickCount() + " clicks on " + list.getSelectedValue());
      }
    });
    JPopupMenu context = new JPopupMenu();
    context.add(item("Use up"));
    list.setComponentPopupMenu(context);
    JTree tree = new JTree();
    tree.addTreeSelectionListener(e -> status.setText("branch " + e.getPath().getLastPathComponent()));
    DefaultTableModel stock = new DefaultTableModel(new String[] {"Food", "Grams"}, 0);
    for (int i = 0; i < 5000; i++) {
      stock.addRow(new Object[] {"Food " + i, i});
    }
    JTable table = new JTable(stock);
    table.getSelectionModel().addListSelectionListener(e -> status.setText("row " + table.getSelectedRow()));
    table.getTableHeader().addMouseListener(new MouseAdapter() {
      @Override
      public void mouseClicked(MouseEvent e) {
        status.setText("column " + table.columnAtPoint(e.getPoint()));
      }
    });
    JPanel far = new JPanel(new GridLayout(0, 1));
    for (int i = 1; i <= 30; i++) {
      far.add(button("Far " + i, () -> { }));
    }
    far.add(button("Farthest", () -> status.setText("reached the end")));
    JScrollPane farPane = new JScrollPane(far);
    farPane.getVerticalScrollBar().setUnitIncrement(10);
    return panel(new GridLayout(2, 2), new JScrollPane(list), new JScrollPane(tree), new JScrollPane(table), farPane);
  }

  static JComponent drawing() {
    JPanel sketch = new JPanel();
    sketch.getAccessibleContext().setAccessibleName("Sketch");
    MouseAdapter pen = new MouseAdapter() {
      Point start;

      @Override
      public void mousePressed(MouseEvent e) {
        start = e.getPoint();
      }

      @Override
      public void mouseReleased(MouseEvent e) {
        status.setText("drew " + (e.getX() - start.x) + " by " + (e.getY() - start.y));
      }

      @Override
      public void mouseMoved(MouseEvent e) {
        if (e.getX() < sketch.getWidth() / 4 && e.getY() > sketch.getHeight() * 3 / 4) {
          status.setText("passed the corner");
        }
      }
    };
    sketch.addMouseListener(pen);
    sketch.addMouseMotionListener(pen);
    JInternalFrame note = new JInternalFrame("Note");
    note.setBounds(10, 10, 150, 80);
    note.setVisible(true);
    note.addComponentListener(new ComponentAdapter() {
      @Override
      public void componentMoved(ComponentEvent e) {
        status.setText("note at " + note.getX() + ", " + note.getY());
      }
    });
    JDesktopPane board = new JDesktopPane();
    board.add(note);
    return panel(new GridLayout(1, 2), sketch, board);
  }

  static JComponent windows() {
    JButton late = button("Later", () -> { });
    late.addActionListener(e -> {
      Timer timer = new Timer(1500, tick -> late.setEnabled(false));
      timer.setRepeats(false);
      timer.start();
    });
    return panel(new FlowLayout(), late,
        button("Ask", () -> status.setText("answer " + JOptionPane.showInputDialog(frame, "Which jar?"))),
        button("Second", () -> {
          JFrame second = new JFrame("Cellar");
          second.add(button("Inside", () -> status.setText("in the cellar")));
          second.setBounds(100, 80, 300, 200);
          second.setVisible(true);
        }),
        button("Throw", () -> { throw new IllegalStateException("the lid is stuck"); }),
        button("Halt", () -> Runtime.getRuntime().halt(3)),
        button("Hang", () -> { for (;;) { java.util.concurrent.locks.LockSupport.park(); } }));
  }
}
